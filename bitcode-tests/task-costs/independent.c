// One thread makes independent tasks of a few thousand instructions each.
// The arguments are their number, and the size of the groups of threads that must each run some.
#include "../benches/kernel.h"
enum { THREADS = 128, STEPS = 1500 };

#pragma omp declare target
static unsigned churn(unsigned x) {
  for (int step = 0; step < STEPS; step++)
    x = x * 1664525 + (x >> 7);
  return x;
}
#pragma omp end declare target

int main(int argc, char **argv) {
  int tasks = argc > 1 ? atoi(argv[1]) : 200, lanes = argc > 2 ? atoi(argv[2]) : THREADS, wrong = 0;
  unsigned *results = calloc(tasks, sizeof *results), *threads = calloc(tasks, sizeof *threads);
#pragma omp target parallel num_threads(THREADS) map(results[0 : tasks], threads[0 : tasks])
#pragma omp single
  for (int i = 0; i < tasks; i++) {
#pragma omp task firstprivate(results, threads)
    results[i] = churn(i), threads[i] = omp_get_thread_num();
  }
  unsigned warps = 0;
  for (int i = 0; i < tasks; i++)
    wrong += results[i] != churn(i), warps |= 1 << threads[i] / lanes;
  return verdict(wrong + (warps != (1 << THREADS / lanes) - 1), 0);
}
