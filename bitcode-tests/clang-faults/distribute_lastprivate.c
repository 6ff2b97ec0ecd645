// The team's `last` is a stack variable, so in an SPMD kernel each thread has its own.
// Prints: 1 failed; at line 18 got 0, expected 1
#include "../programs/check.h"

int main(void) {
  int last = -1;
#ifdef AVOID
#pragma omp target teams distribute map(last)
#else
#pragma omp target teams distribute map(last) lastprivate(last)
#endif
  for (int row = 0; row < 5; row++) {
#pragma omp parallel for
    for (int column = 0; column < 50; column++)
      if (row == 4 && column == 49)
        last = omp_get_team_num() + 1;
  }
  CHECK(last > 0);
  return verdict();
}
