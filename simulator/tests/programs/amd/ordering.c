// Ways to pass a value between warps, with and without the fences that they need.
#include "bare.h"

#define RELEASE(scope) __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope)
#define ACQUIRE(scope) __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope)
#define NO_FENCE __atomic_signal_fence(__ATOMIC_SEQ_CST)

#define SEND(is_sender, is_receiver, flag, value, scope, release, acquire)                         \
  if (is_sender) {                                                                                 \
    value = 42;                                                                                    \
    release;                                                                                       \
    __scoped_atomic_store_n(&flag, 1, __ATOMIC_RELAXED, scope);                                    \
  } else if (is_receiver) {                                                                        \
    while (!__scoped_atomic_load_n(&flag, __ATOMIC_RELAXED, scope))                                \
      ;                                                                                            \
    acquire;                                                                                       \
    EXPECT(value == 42);                                                                           \
  }

#define BETWEEN_TEAMS(name, ...)                                                                   \
  CASE(name, 2, 1, SEND(team == 0, 1, data[0], data[64], __MEMORY_SCOPE_DEVICE, __VA_ARGS__))

#define BARRIER(release, acquire)                                                                  \
  release;                                                                                         \
  __builtin_amdgcn_s_barrier();                                                                    \
  acquire

#define SWAP(name, ...)                                                                            \
  CASE(name, 1, 128, slots[thread] = thread; BARRIER(__VA_ARGS__);                                 \
       EXPECT(slots[thread ^ 64] == (thread ^ 64));)

#define IN_TEAM(name, ...)                                                                         \
  CASE(name, 1, 128, slots[thread] = 0; BARRIER(RELEASE("workgroup"), ACQUIRE("workgroup"));       \
       SEND(thread == 0, thread == 64, slots[0], data[64], __MEMORY_SCOPE_WRKGRP, __VA_ARGS__))

// Team 1 reads `pair` through the scalar cache, and later evaluates `second`.
#define READ_TWICE(name, second)                                                                   \
  CASE(name, 2, 1, if (team == 0) {                                                                \
    while (!__atomic_load_n(&turns[0], __ATOMIC_ACQUIRE))                                          \
      ;                                                                                            \
    pair[1] = 42;                                                                                  \
    __atomic_fetch_or(&turns[1], 1, __ATOMIC_RELEASE);                                             \
  } else {                                                                                         \
    __scoped_atomic_fetch_or(&turns[0], pair[0] + 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);     \
    while (~__scoped_atomic_fetch_add(&turns[1], 2, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE) & 1)  \
      ;                                                                                            \
    ACQUIRE("agent");                                                                              \
    EXPECT(second == 42);                                                                          \
  })

#pragma omp begin declare target
_Alignas(8) int pair[2], turns[2];
#pragma omp end declare target

#pragma omp begin declare target device_type(nohost)
ON_DEVICE(static SHARED int slots[128];)

// The plugin keeps the compiler from using this instruction after an acquire.
ON_DEVICE(__attribute__((always_inline)) static int scalar_load(int *address) {
  int word;
  __asm__ volatile("s_load_dword %0, %1, 0\ns_waitcnt lgkmcnt(0)" : "=s"(word) : "s"(address));
  return word;
})
#pragma omp end declare target

int main(int count, char **arguments) {
  BETWEEN_TEAMS(teams_fenced, RELEASE("agent"), ACQUIRE("agent"))
  BETWEEN_TEAMS(teams_system_fences, RELEASE(""), ACQUIRE(""))
  BETWEEN_TEAMS(teams_no_release, NO_FENCE, ACQUIRE("agent"))
  BETWEEN_TEAMS(teams_no_acquire, RELEASE("agent"), NO_FENCE)
  BETWEEN_TEAMS(teams_narrow_release, RELEASE("workgroup"), ACQUIRE("agent"))
  BETWEEN_TEAMS(teams_narrow_acquire, RELEASE("agent"), ACQUIRE("workgroup"))

  IN_TEAM(team_fenced, RELEASE("workgroup"), ACQUIRE("workgroup"))
  IN_TEAM(team_no_release, NO_FENCE, ACQUIRE("workgroup"))
  IN_TEAM(team_no_acquire, RELEASE("workgroup"), NO_FENCE)

  SWAP(barrier_fenced, RELEASE("workgroup"), ACQUIRE("workgroup"))
  SWAP(barrier_no_release, NO_FENCE, ACQUIRE("workgroup"))
  SWAP(barrier_no_acquire, RELEASE("workgroup"), NO_FENCE)

  READ_TWICE(scalar_cache, scalar_load(&pair[1]))
  READ_TWICE(vector_cache, pair[1])

  CASE(same_value, 4, 128, __atomic_store_n(data, 1, __ATOMIC_RELAXED);)
  CASE(different_values, 4, 128, data[0] = team;)
  // No instruction does this, so it becomes a plain load and a compare-and-swap loop.
  CASE(exchange_loop, 4, 128, __atomic_fetch_nand(data, thread, __ATOMIC_RELAXED);)
  CASE(plain_read_of_counter, 4, 128, data[1 + team] = data[0];
       __atomic_fetch_add(data, 1, __ATOMIC_RELAXED);)
  return 2;
}
