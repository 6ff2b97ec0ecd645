// Threads that wait for something that never comes, or in the wrong company.
#include "../cases.h"

CASE(not_in_own_mask) {
  int out[32];
#pragma omp target parallel num_threads(32) map(from : out)
  {
    int id = omp_get_thread_num();
    __attribute__((unused)) unsigned mask = ~0u >> bug;
    out[id] = ON_NVIDIA(__nvvm_shfl_sync_idx_i32(mask, id, 3, 31)); // NVIDIA BUG not_in_own_mask: missing lane; thread 31
  }
  return out[31] == 3;
}

CASE(lane_never_arrives) {
  int out[9];
#pragma omp target parallel num_threads(32) map(from : out)
  {
    int id = omp_get_thread_num();
    __attribute__((unused)) unsigned mask = bug ? 0x1ff : 0xff;
    if (id < 8)
      out[id] = ON_NVIDIA(__nvvm_shfl_sync_idx_i32(mask, id, 3, 31)); // NVIDIA BUG lane_never_arrives: missing lane; 0x00000100
#pragma omp barrier
    if (id == 8)
      out[8] = out[7];
  }
  return out[8] == 3;
}

// The threads below `split` reach the barrier by one instruction, and the others by another.
OPAQUE static int meet(int split, int aligned) {
  int id = omp_get_thread_num();
  if (id < split && aligned)
    (void)ON_NVIDIA(__nvvm_bar_sync(5)); // NVIDIA BUG divergent_warps: divergent barrier; threads of a team
                        // NVIDIA BUG divergent_lanes: divergent barrier; lanes of a warp
  else if (id < split)
    (void)ON_NVIDIA(__nvvm_barrier_sync(5));
  else
    (void)ON_NVIDIA(__nvvm_barrier_sync(5));
  return 1;
}

OPAQUE static int count_in(int threads) {
  if (omp_get_thread_num() < 64)
    (void)ON_NVIDIA(__nvvm_barrier_sync_cnt(5, threads)); // NVIDIA BUG too_few_arrive: deadlock; threads 0-63
  return 1;
}

static int meet_in_two_places(int split, int aligned) {
  int met[THREADS];
#pragma omp target parallel num_threads(THREADS) map(from : met)
  met[omp_get_thread_num()] = meet(split, aligned);
  return met[0] && met[THREADS - 1];
}

CASE(divergent_warps) { return meet_in_two_places(64, bug); }
CASE(divergent_lanes) { return meet_in_two_places(5, bug); }

CASE(too_few_arrive) {
  int met[THREADS];
#pragma omp target parallel num_threads(THREADS) map(from : met)
  met[omp_get_thread_num()] = count_in(bug ? 96 : 64);
  return met[0];
}

// One thread waits for a flag while the one that would set it waits at a barrier.
CASE(flag_behind_barrier) {
  int flag = 0;
#pragma omp target parallel num_threads(THREADS) map(flag)
  {
    int id = omp_get_thread_num();
    if (id == 64 && !bug)
      __atomic_exchange_n(&flag, 1, __ATOMIC_RELAXED);
    if (id == 0)
      while (!__atomic_load_n(&flag, __ATOMIC_RELAXED)) {} // BUG flag_behind_barrier: deadlock; spinning; barrier
#pragma omp barrier
    if (id == 64)
      __atomic_exchange_n(&flag, 1, __ATOMIC_RELAXED);
  }
  return flag;
}

// Counting its tries, the thread is never in the same state twice. It waits for a team that can
// start only when an earlier one ends.
CASE(counting_spin) {
  int flag = 0, teams = bug ? 17 : 16;
  long tries[17];
#pragma omp target teams distribute num_teams(teams) map(flag) map(from : tries[0 : teams])
  for (int team = 0; team < teams; team++) {
    long count = 0;
    if (team == teams - 1)
      __atomic_exchange_n(&flag, 1, __ATOMIC_RELAXED);
    while (!__atomic_load_n(&flag, __ATOMIC_RELAXED)) count++; // BUG counting_spin: deadlock; spinning; cannot start
    tries[team] = count;
  }
  return flag;
}

// A long computation changes no memory either.
OPAQUE static unsigned churn(unsigned step) {
  unsigned rounds = 0;
  for (unsigned i = 0; i < 40000; i += step) rounds += step; // BUG endless_loop: deadlock; spinning
  return rounds;
}

CASE(endless_loop) {
  unsigned got = 0;
#pragma omp target map(got)
  got = churn(!bug);
  return got == 40000;
}

// This loop changes memory all the time, and only memory knows how far it has come.
OPAQUE static void blink(volatile int *words, int step) {
  for (words[0] = 50000; words[0]; words[0] -= step) words[1] = !words[1]; // BUG livelock: deadlock; spinning; same contents
}

CASE(livelock) {
  int words[2] = {1, 0};
#pragma omp target map(words)
  blink(words, !bug);
  return words[0] == 0;
}

// Since sm_70 the lanes of one warp can wait for each other.
CASE(lock_in_warp) {
  int lock = 0, sum = 0;
#pragma omp target parallel num_threads(THREADS) map(lock, sum)
  {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_RELAXED)) {} // NVIDIA BUG lock_in_warp: deadlock; spinning
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    sum++;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    if (!bug)
      __atomic_store_n(&lock, 0, __ATOMIC_RELAXED);
  }
  return sum == THREADS;
}
