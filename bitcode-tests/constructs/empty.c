// A kernel that only starts and ends.
#include "construct.h"
int main(void) {
#pragma omp target parallel thread_limit(THREADS)
  {
  }
  return verdict(omp_get_num_devices() > 0, 1);
}
