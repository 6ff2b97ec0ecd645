// Accesses by different warps that nothing orders.
#include "../cases.h"

#define TEAM __MEMORY_SCOPE_WRKGRP
#define DEVICE __MEMORY_SCOPE_DEVICE

// For NVIDIA, clang 22 widens every scoped fence to the whole system.
#ifdef __NVPTX__
#define TEAM_FENCE(order) __nvvm_membar_cta()
#else
#define TEAM_FENCE(order) __scoped_atomic_thread_fence(order, TEAM)
#endif

int counter;
#pragma omp declare target(counter)

CASE(read_before_barrier) {
  int out[THREADS];
#pragma omp target parallel num_threads(THREADS) map(from : out)
  {
    SHARED(tile, THREADS);
    int id = omp_get_thread_num();
    tile[id] = id;
    if (!bug) {
#pragma omp barrier
    }
    out[id] = tile[id ^ 64]; // BUG read_before_barrier: data race; `tile` (512 bytes) in shared memory
  }
  return out[0] == 64;
}

CASE(write_after_read) {
  int cell = 3, out[THREADS];
#pragma omp target parallel num_threads(THREADS) map(cell) map(from : out)
  {
    int id = omp_get_thread_num();
    out[id] = cell;
    if (!bug) {
#pragma omp barrier
    }
    if (id == 0)
      cell = 4; // BUG write_after_read: data race; thread 0; `cell`
  }
  return cell == 4 && out[THREADS - 1] == 3;
}

// With one team at a time the two writes are far apart, and still race.
CASE(distant_teams) {
  int out[500];
#pragma omp target teams distribute num_teams(500) map(from : out)
  for (int i = 0; i < 500; i++)
    out[i == 499 && bug ? 0 : i] = i; // BUG distant_teams: data race; team 499; team 0
  return out[499] == 499;
}

CASE(neighbouring_bytes) {
  char bytes[2];
#pragma omp target teams distribute num_teams(2) map(from : bytes)
  for (int i = 0; i < 2; i++)
    bytes[bug ? 1 : i] = i + 1; // BUG neighbouring_bytes: data race; write of 1 byte
  return bytes[0] == 1 && bytes[1] == 2;
}

CASE(lost_update) {
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(THREADS)
  for (int i = 0; i < 4 * THREADS; i++) {
    if (bug) {
      counter += 1; // BUG lost_update: data race; `counter`
    } else {
#pragma omp atomic
      counter += 1;
    }
  }
#pragma omp target update from(counter)
  return counter == 4 * THREADS;
}

// No GPU has these as instructions, so the compiler loops around a wider compare-and-swap.
CASE(narrow_atomics) {
  char byte = 0;
  float most = 0;
#pragma omp target teams distribute parallel for num_teams(2) map(byte, most)
  for (int i = 0; i < 100; i++) {
    __atomic_fetch_add(&byte, 1, __ATOMIC_RELAXED);
    __atomic_fetch_max(&most, i, __ATOMIC_RELAXED);
    if (bug && i == 99)
      *(volatile char *)&byte = (&byte)[1]; // BUG narrow_atomics: out of bounds
  }
  return byte == 100 && most == 99;
}

// In one piece, because clang assumes that no call orders the accesses to two mapped variables.
struct Mailbox {
  int data, flag;
};

enum Flaw { NONE, NO_RELEASE, NO_ACQUIRE, TEAM_FENCES };

OPAQUE static void send(int *flag, enum Flaw flaw) {
  if (flaw == TEAM_FENCES)
    TEAM_FENCE(__ATOMIC_RELEASE);
  else if (flaw != NO_RELEASE)
    __scoped_atomic_thread_fence(__ATOMIC_RELEASE, DEVICE);
  __scoped_atomic_fetch_add(flag, 1, __ATOMIC_RELAXED, DEVICE);
}

OPAQUE static void receive(int *flag, int count, enum Flaw flaw) {
  while (__scoped_atomic_load_n(flag, __ATOMIC_RELAXED, DEVICE) < count) {
  }
  if (flaw == TEAM_FENCES)
    TEAM_FENCE(__ATOMIC_ACQUIRE);
  else if (flaw != NO_ACQUIRE)
    __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, DEVICE);
}

// Team 0 writes, and the last team reads after word has passed through all the others.
static int relay(int teams, enum Flaw flaw) {
  struct Mailbox box = {0};
  int got = 0;
#pragma omp target teams distribute num_teams(teams) map(box, got)
  for (int team = 0; team < teams; team++) {
    if (team == 0)
      box.data = 8;
    else
      receive(&box.flag, team, flaw);
    if (team == teams - 1)
      got = box.data; // BUG no_acquire: data race; team 1; team 0
                      // BUG team_fences: data race
                      // NVIDIA BUG no_release: data race
                      // BUG long_relay: data race; by team 0
    send(&box.flag, flaw);
  }
  return got == 8;
}

CASE(no_acquire) { return relay(2, bug ? NO_ACQUIRE : NONE); }
CASE(team_fences) { return relay(2, bug ? TEAM_FENCES : NONE); }
CASE(no_release) { return relay(2, bug ? NO_RELEASE : NONE); }
CASE(long_relay) { return relay(40, bug ? NO_ACQUIRE : NONE); }

// Whoever has seen every sender's count may reuse the counter itself.
CASE(reused_counter) {
  struct Mailbox box = {0};
#pragma omp target parallel num_threads(THREADS) map(box)
  if (omp_get_thread_num() == 64) {
    send(&box.flag, NONE);
  } else if (omp_get_thread_num() == 0) {
    receive(&box.flag, !bug, NONE);
    box.flag = 7; // NVIDIA BUG reused_counter: data race; thread 64
  }
  return box.flag == 7;
}

// Team scope is enough inside one team.
CASE(team_message) {
  struct Mailbox box = {0};
  int got = 0;
#pragma omp target parallel num_threads(THREADS) map(box, got)
  if (omp_get_thread_num() == 0) {
    box.data = 8;
    send(&box.flag, bug ? NO_RELEASE : TEAM_FENCES);
  } else if (omp_get_thread_num() == 64) {
    receive(&box.flag, 1, TEAM_FENCES);
    got = box.data; // NVIDIA BUG team_message: data race; thread 64
  }
  return got == 8;
}

OPAQUE static void add_in_team(int *sum) {
  (void)ON_NVIDIA(__nvvm_atom_cta_add_gen_i(sum, 1)); // NVIDIA BUG team_atomic: data race; team-scope
}

CASE(team_atomic) {
  int sums[2] = {0};
#pragma omp target teams num_teams(2) thread_limit(THREADS) map(sums)
#pragma omp parallel num_threads(64)
  add_in_team(&sums[bug ? 0 : omp_get_team_num()]);
  return sums[0] == 64 && sums[1] == 64;
}

// Each kernel waits for the other, so this ends only if they really run at the same time.
CASE(two_streams) {
  int *shared = omp_target_alloc(3 * sizeof(int), 0), got[3] = {0};
  omp_target_memcpy(shared, got, sizeof got, 0, 0, 0, omp_get_initial_device());
  for (int i = 0; i < 2; i++) {
#pragma omp target nowait is_device_ptr(shared)
    {
      send(&shared[2], NONE);
      receive(&shared[2], 2, NONE);
      shared[bug ? 0 : i] = i + 1; // BUG two_streams: data race; another launch
    }
  }
#pragma omp taskwait
  omp_target_memcpy(got, shared, sizeof got, 0, 0, omp_get_initial_device(), 0);
  return got[0] == 1 && got[1] == 2;
}

// A warp's access to consecutive elements is remembered as one, but a report names the lane.
CASE(one_of_many) {
  long items[THREADS], got = 0;
#pragma omp target parallel num_threads(THREADS) map(from : items) map(got)
  {
    int id = omp_get_thread_num();
    items[id] = id;
    if (!bug) {
#pragma omp barrier
    }
    if (id == 3)
      got = items[101]; // BUG one_of_many: data race; offset 808 of `items`; thread 101; thread 3
  }
  return got == 101;
}

// The clocks of most teams that have ended are dropped, but not of one whose write is remembered.
CASE(long_ago) {
  enum { TEAMS = 2500 };
  int early = 0, done = 0, got = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(1) map(early, done, got)
  {
    if (omp_get_team_num() == 0)
      early = 7;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    if (__atomic_fetch_add(&done, 1, __ATOMIC_RELAXED) == TEAMS - 1) {
      if (!bug)
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
      got = early; // BUG long_ago: data race; `early`; team 0,
    }
  }
  return got == 7;
}
