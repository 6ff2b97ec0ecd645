// A function that is called through a pointer serves kernels of every kind, and may start a region.
#include "check.h"
enum { THREADS = 64 };

#pragma omp begin declare target
__attribute__((noinline)) static void add_level(int *sum) {
#pragma omp parallel reduction(+ : sum[0 : 1])
  if (omp_get_thread_num() == 0)
    *sum += omp_get_level();
}

static int level_of_region(void) {
  int sum = 10;
  add_level(&sum);
  return sum - 10;
}

static int call(void) {
  int (*volatile function)(void) = level_of_region;
  return function();
}
#pragma omp end declare target

int main(void) {
  require_device();
#pragma omp target parallel num_threads(THREADS)
  {
    EQUAL(omp_get_num_threads(), THREADS);
    EQUAL(call(), 2);
  }
#pragma omp target thread_limit(THREADS)
  {
    EQUAL(call(), 1);
#pragma omp task
    EQUAL(omp_in_explicit_task(), 1);
  }
  return verdict();
}
