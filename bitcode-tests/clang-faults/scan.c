// A scan by a team's threads drops the variable's first value, and may give each thread its own buffer.
// The compiler says: lanework: 'sum' is scanned by a team's threads
#include "check.h"

int main(void) {
  int upto[100], sum = 3;
#pragma omp target map(upto, sum)
#ifdef AVOID
#pragma omp simd reduction(inscan, + : sum)
#else
#pragma omp parallel for reduction(inscan, + : sum)
#endif
  for (int i = 0; i < 100; i++) {
    sum += i;
#pragma omp scan inclusive(sum)
    upto[i] = sum;
  }
  EQUAL(upto[10], 58);
  EQUAL(sum, 4953);
  return verdict();
}
