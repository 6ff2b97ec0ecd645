#include "orphans.h"
#include <omp.h>

#pragma omp begin declare target
int place(int *thread) {
  *thread = omp_get_thread_num();
  return 1000 * omp_get_level() + omp_get_num_threads();
}

void add_up(int n, long *sum) {
#pragma omp single
  *sum = 0;
#pragma omp for reduction(+ : sum[0 : 1])
  for (int i = 0; i < n; i++)
    sum[0] += i;
}

long start_region(int threads) {
  long sum = 0;
#pragma omp parallel num_threads(threads) reduction(+ : sum)
  {
    int thread;
    sum += place(&thread);
  }
  return sum;
}
#pragma omp end declare target
