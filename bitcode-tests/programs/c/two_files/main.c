// Kernels in one file and orphaned constructs in another see the same team, with or without LTO.
#include "check.h"
#include "orphans.h"
enum { THREADS = 70, N = 500 };

#pragma omp begin declare target
static void in_region(int size, long *sum) {
  int thread;
  EQUAL(place(&thread), 1000 + size);
  EQUAL(thread, omp_get_thread_num());
  add_up(N, sum);
  EQUAL(*sum, N * (N - 1) / 2);
  if (thread % 3 == 0)
    EQUAL(start_region(4), 2001);
  EQUAL(place(&thread), 1000 + size);
}
#pragma omp end declare target

int main(void) {
  require_device();
  long sum;
#pragma omp target parallel num_threads(THREADS) map(alloc : sum)
  in_region(THREADS, &sum);

#pragma omp target teams num_teams(1) thread_limit(THREADS) map(alloc : sum)
#pragma omp parallel num_threads(on_device(37))
  in_region(37, &sum);

  int threads = THREADS;
#pragma omp target teams num_teams(1) thread_limit(threads) map(alloc : sum)
  {
    int thread;
    EQUAL(place(&thread), 1);
    add_up(N, &sum);
    EQUAL(sum, N * (N - 1) / 2);
    EQUAL(start_region(THREADS), THREADS * (1000 + THREADS));
#pragma omp parallel num_threads(45)
    in_region(45, &sum);
  }
  return verdict();
}
