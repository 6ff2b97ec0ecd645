// The host passes a kernel only the variables that its own version of the region uses.
// The compiler says: lanework: only the GPU's version of this `target` region uses this
#include "check.h"

int main(void) {
  int wanted = 5, got = 0;
#pragma omp target map(got)
  {
#ifdef AVOID
    (void)wanted;
#endif
#if defined(__NVPTX__) || defined(__AMDGCN__)
    got = wanted;
#else
    got = -1;
#endif
  }
  EQUAL(got, wanted);
  return verdict();
}
