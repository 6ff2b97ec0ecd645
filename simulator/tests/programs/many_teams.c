// Reduces over as many teams as the argument says, and prints its peak memory in KiB.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

int main(int argc, char **argv) {
  long teams = argc > 1 ? atol(argv[1]) : 1, sum = 0;
#pragma omp target teams num_teams(teams) thread_limit(1) reduction(+ : sum)
  sum += omp_get_team_num() + 1;
  struct rusage usage;
  if (sum != teams * (teams + 1) / 2 || getrusage(RUSAGE_SELF, &usage))
    return 1;
  return printf("%ld", usage.ru_maxrss) < 0;
}
