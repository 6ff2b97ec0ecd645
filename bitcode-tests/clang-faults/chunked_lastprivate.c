// Each thread has its own copy of the team's `last`, and the runtime is asked which thread is to
// write it back before it learns the inner schedule.
// Prints: 1 failed; at line 19 got 0, expected 547
#include "../programs/check.h"

int main(void) {
  int last = -1;
#ifdef AVOID
#pragma omp target teams distribute parallel for thread_limit(64) schedule(static, 5) map(last)
  for (int i = 0; i < 100; i++)
    if (i == 99)
      last = 7 * omp_get_num_threads() + i;
#else
#pragma omp target teams distribute parallel for thread_limit(64) schedule(static, 5) map(last)    \
    lastprivate(last)
  for (int i = 0; i < 100; i++)
    last = 7 * omp_get_num_threads() + i;
#endif
  EQUAL(last, 7 * 64 + 99);
  return verdict();
}
