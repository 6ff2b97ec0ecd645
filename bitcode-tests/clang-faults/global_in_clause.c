// In a function of a `declare target` block, a data-sharing clause on a global is ignored.
// The compiler says: lanework: 'value' is a global
#include "check.h"

#pragma omp begin declare target
int value = 1;
#ifdef AVOID
#pragma omp end declare target
#endif

static void overwrite(void) {
#pragma omp task private(value)
  value = 2;
}

#ifndef AVOID
#pragma omp end declare target
#endif

int main(void) {
#pragma omp target
  {
    overwrite();
    EQUAL(value, 1);
  }
  return verdict();
}
