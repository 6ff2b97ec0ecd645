// The host would launch three teams for a kernel that has no `teams` construct.
// The compiler says: lanework: the host sizes this launch
#include "check.h"

int main(void) {
  int runs = 0, teams = 1;
#pragma omp target map(runs)
#ifdef AVOID
#pragma omp teams num_teams(teams)
#else
#pragma omp metadirective when(device = {kind(host)} : teams num_teams(teams + 2))
#endif
#pragma omp parallel num_threads(1)
  runs++;
  EQUAL(runs, teams);
  return verdict();
}
