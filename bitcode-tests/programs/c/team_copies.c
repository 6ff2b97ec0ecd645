// A team has one copy of each variable that its construct makes private, although clang leaves that
// copy on every thread's stack.
#include "check.h"
enum { TEAMS = 2, THREADS = 64, N = 100 };

// The thread with the last iteration is not the one that the default schedule would pick.
static void lastprivate_in_chunks(void) {
  int last = -1;
#pragma omp target teams distribute parallel for thread_limit(THREADS) schedule(static, 5)         \
    map(last) lastprivate(last)
  for (int i = 0; i < N; i++)
    last = 7 * omp_get_num_threads() + i;
  EQUAL(last, 7 * THREADS + N - 1);

#pragma omp target teams distribute parallel for thread_limit(THREADS) schedule(dynamic, 3)        \
    dist_schedule(static, 30) map(last) lastprivate(last)
  for (int i = 0; i < N; i++)
    last = 9 * omp_get_num_threads() + i;
  EQUAL(last, 9 * THREADS + N - 1);
}

// A generic kernel takes its main thread's warp out of the limit.
static void lastprivate_set_in_region(void) {
  int last = -1;
#pragma omp target teams distribute thread_limit(2 * THREADS) map(last) lastprivate(last)
  for (int row = 0; row < 5; row++) {
#pragma omp parallel for num_threads(THREADS)
    for (int column = 0; column < 50; column++)
      if (row == 4 && column == 49)
        last = omp_get_num_threads();
  }
  EQUAL(last, THREADS);
}

static void reduction_copy(void) {
  int count = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) reduction(+ : count)
#pragma omp parallel
#pragma omp atomic
  count++;
  EQUAL(count, TEAMS * THREADS);
}

int main(void) {
  require_device();
  lastprivate_in_chunks();
  lastprivate_set_in_region();
  reduction_copy();
  return verdict();
}
