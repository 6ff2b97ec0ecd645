// The team's `count` should be shared in the region, but each thread has its own.
// Prints: 1 failed; at line 15 got 2, expected 128
#include "../programs/check.h"

int main(void) {
  int count = 0;
#pragma omp target teams num_teams(2) thread_limit(64) reduction(+ : count)
#ifdef AVOID
#pragma omp parallel reduction(+ : count)
#else
#pragma omp parallel
#endif
#pragma omp atomic
  count++;
  EQUAL(count, 128);
  return verdict();
}
