// A local array lives on the data-sharing stack, and clang gives the loop that one as its own copy.
// Prints: 1 failed; at line 16 got 2, expected 1
#include "../programs/check.h"

int main(void) {
#pragma omp target
  {
    int bins[4] = {};
#ifdef AVOID
#pragma omp simd
#else
#pragma omp simd reduction(+ : bins)
#endif
    for (int i = 0; i < 4; i++)
      bins[i]++;
    EQUAL(bins[0], 1);
  }
  return verdict();
}
