// The shuffle callback stores 32 bits into the last 2 bytes of a temporary, and the store is lost.
// Prints: 1 failed; at line 14 got 1, expected 100
#include "../programs/check.h"
#ifdef AVOID
enum { LENGTH = 4 };
#else
enum { LENGTH = 3 };
#endif

int main(void) {
  short counts[LENGTH] = {};
#pragma omp target parallel num_threads(100) reduction(+ : counts)
  counts[2]++;
  EQUAL(counts[2], 100);
  return verdict();
}
