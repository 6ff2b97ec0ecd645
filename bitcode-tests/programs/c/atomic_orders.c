// An atomic update with a memory order publishes what its team wrote, and the team that counts
// last may read it all. The simulator reports a race if either half of the order is lost.
#include "check.h"
#include <ompx.h>
enum { TEAMS = 5, THREADS = 96 };

static int with_acq_rel(int *count) {
  int before;
#pragma omp atomic capture acq_rel
  before = (*count)++;
  return before;
}

static int with_seq_cst(int *count) { return __atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST); }

static int in_two_halves(int *count) {
  int before;
#pragma omp atomic capture release
  before = (*count)++;
  __atomic_fetch_or(count, 0, __ATOMIC_ACQUIRE);
  return before;
}

#define SUM_IN_LAST_TEAM(count_done)                                                               \
  {                                                                                                \
    int values[TEAMS * THREADS] = {0}, done = 0, sum = 0;                                          \
    _Pragma("omp target teams num_teams(TEAMS) thread_limit(THREADS) map(values, done, sum)")      \
    _Pragma("omp parallel num_threads(THREADS)") {                                                 \
      _Pragma("omp for")                                                                           \
      for (int i = 0; i < THREADS; i++)                                                            \
        values[omp_get_team_num() * THREADS + i] = i;                                              \
      if (omp_get_thread_num() == 0 && count_done(&done) == TEAMS - 1)                             \
        for (int i = 0; i < TEAMS * THREADS; i++)                                                  \
          sum += values[i];                                                                        \
    }                                                                                              \
    EQUAL(sum, TEAMS * THREADS * (THREADS - 1) / 2);                                               \
  }

// Here nothing stands between the update and a barrier.
static void after_aligned_barrier(void) {
  int values[TEAMS * THREADS] = {0}, done = 0, sum = 0;
#pragma omp target teams ompx_bare num_teams(TEAMS) thread_limit(THREADS) map(values, done, sum)
  {
    values[ompx_block_id_x() * THREADS + ompx_thread_id_x()] = 1;
    ompx_sync_block_acq_rel();
    if (ompx_thread_id_x() == 0 && with_acq_rel(&done) == TEAMS - 1)
      for (int i = 0; i < TEAMS * THREADS; i++)
        sum += values[i];
  }
  EQUAL(sum, TEAMS * THREADS);
}

int main(void) {
  require_device();
  SUM_IN_LAST_TEAM(with_acq_rel)
  SUM_IN_LAST_TEAM(with_seq_cst)
  SUM_IN_LAST_TEAM(in_two_halves)
  after_aligned_barrier();
  return verdict();
}
