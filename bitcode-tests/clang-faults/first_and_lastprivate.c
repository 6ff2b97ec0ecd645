// On a `target` construct, the last value of a variable that is also firstprivate is lost.
// The compiler says: lanework: 'in_target' is both firstprivate and lastprivate
#include "check.h"

int main(void) {
  int in_target = 7;
#ifdef AVOID
  int start = in_target;
#pragma omp target parallel for firstprivate(start) lastprivate(in_target)
#else
#define start in_target
#pragma omp target parallel for firstprivate(in_target) lastprivate(in_target)
#endif
  for (int i = 0; i < 300; i++)
    if (i == 299)
      in_target = start + 8;
  EQUAL(in_target, 15);
  return verdict();
}
