// `teams loop` runs each iteration once, and uses every thread of every team.
#include "check.h"
#include <ompx.h>
enum { TEAMS = 3, THREADS = 64, N = 2 * TEAMS * THREADS + 5 };

struct Visits {
  int of_iteration[N], by_thread[TEAMS][THREADS];
};

// A `loop` may not ask OpenMP which thread runs it, so this asks the hardware.
__attribute__((noinline)) static int visit(struct Visits *visits, int i) {
  visits->of_iteration[i]++;
  visits->by_thread[ompx_block_id_x()][ompx_thread_id_x()]++;
  return i;
}

static int count_threads(const struct Visits *visits) {
  int threads = 0;
  for (int i = 0; i < N; i++)
    EQUAL(visits->of_iteration[i], 1);
  for (int team = 0; team < TEAMS; team++)
    for (int thread = 0; thread < THREADS; thread++)
      threads += visits->by_thread[team][thread] != 0;
  return threads;
}

// clang drops a `num_teams` that is not a constant.
__attribute__((noinline)) static void combined(int teams) {
  struct Visits visits = {};
#pragma omp target teams loop num_teams(teams) thread_limit(THREADS) map(visits)
  for (int i = 0; i < N; i++)
    visit(&visits, i);
  EQUAL(count_threads(&visits), teams * THREADS);
}

static void under_separate_target(void) {
  struct Visits visits = {};
  long sum = 7;
#pragma omp target map(visits, sum)
#pragma omp teams loop num_teams(TEAMS) thread_limit(THREADS) reduction(+ : sum)
  for (int i = 0; i < N; i++)
    sum += visit(&visits, i);
  EQUAL(count_threads(&visits), TEAMS * THREADS);
  EQUAL(sum, 7 + N * (N - 1) / 2);
}

int main(void) {
  require_device();
  combined(TEAMS);
  combined(TEAMS - 1);
  under_separate_target();
  return verdict();
}
