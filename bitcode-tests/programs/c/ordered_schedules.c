// `ordered` regions run in the loop's order under each schedule. The iterations go to the threads
// that the schedule names, and the code outside the region does not wait for its turn.
#include "check.h"
enum { N = 150, THREADS = 70 };

#pragma omp begin declare target
int next[5], started;
#pragma omp end declare target

#define PRAGMA(text) _Pragma(#text)
#define LOOP(k, T, step, thread, ...)                                                              \
  PRAGMA(omp for ordered nowait schedule(__VA_ARGS__))                                             \
  for (T i = 0; i < N; i++) {                                                                      \
    EQUAL(omp_get_thread_num(), thread);                                                           \
    if (i % step == 0) {                                                                           \
      PRAGMA(omp ordered) {                                                                        \
        EQUAL(next[k], i);                                                                         \
        next[k] += step;                                                                           \
      }                                                                                            \
    }                                                                                              \
  }

int main(void) {
  require_device();
#pragma omp target parallel num_threads(THREADS)
  {
    LOOP(0, int, 1, i / 2 % THREADS, static, 2)
    LOOP(1, long, 3, i < 30 ? i / 3 : i / 2 - 5, static)
    LOOP(2, unsigned, 5, omp_get_thread_num(), dynamic)
    LOOP(3, unsigned long, 1, omp_get_thread_num(), guided)
#pragma omp masked filter(THREADS - 1)
#pragma omp parallel
    LOOP(4, int, 2, 0, runtime)
  }

  // Iteration 0 holds its turn back until an iteration of another warp has started.
#pragma omp target parallel for ordered schedule(static, 1) num_threads(THREADS)
  for (int i = 0; i < THREADS; i++) {
    if (i == omp_get_num_threads() - 1) {
      CHECK(i > 0);
#pragma omp atomic
      started++;
    }
    for (int seen = i; !seen;) {
#pragma omp atomic read
      seen = started;
    }
#pragma omp ordered
    EQUAL(next[0]++, N + i);
  }
#pragma omp target update from(next)
  for (int k = 0; k < 5; k++)
    EQUAL(next[k], k ? N : N + THREADS);
  return verdict();
}
