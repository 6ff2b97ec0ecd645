// Instructions that ordinary C does not reach, and faults that take their own path on AMD.
#include "bare.h"

#define DPP(control, rows, banks, zero)                                                            \
  __builtin_amdgcn_update_dpp(-1, 100 + lane, control, rows, banks, zero)

#define SYNC                                                                                       \
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");                                           \
  __builtin_amdgcn_s_barrier();                                                                    \
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup")

// Each thread publishes the address of a local, and follows that of thread `source`.
#define FOLLOW(name, source)                                                                       \
  CASE(name, 1, 96, volatile int local = thread; volatile int *volatile *pointers = (void *)data;  \
       pointers[thread] = &local; SYNC; EXPECT(*pointers[source] == thread);)

#define FROM_PARTNER(name, end)                                                                    \
  CASE(name, 1, 64,                                                                                \
       if (lane < end) EXPECT(__builtin_amdgcn_ds_bpermute(4 * (lane ^ 1), lane) == (lane ^ 1));)

// The lanes below `end` read one lane, whose number is not a constant.
#define FROM_CHOSEN(name, end)                                                                     \
  CASE(name, 1, 64, if (lane < end) EXPECT(__builtin_amdgcn_readlane(lane, 7 + data[0]) == 7);)

// The threads below `split` reach a barrier by one instruction, and the others by another.
#define MEET(name, split)                                                                          \
  CASE(name, 1, 128, if (thread < split) meet_here(); else meet_there();)

#pragma omp begin declare target
ON_DEVICE(static volatile SHARED int tile[4];)

__attribute__((noinline)) void meet_here(void) { ON_DEVICE(__builtin_amdgcn_s_barrier();) }
__attribute__((noinline)) void meet_there(void) { ON_DEVICE(__builtin_amdgcn_s_barrier();) }

__attribute__((noinline)) int third(volatile short *items) { return items[2]; }

__attribute__((noinline)) int lend(int index) {
  volatile short lent[3][2];
  lent[index][0] = 1;
  return third(lent[0]);
}

__attribute__((noinline)) int frame(int writes) {
  volatile int locals[8];
  if (writes)
    locals[writes & 7] = 1;
  return locals[1];
}

__attribute__((noinline)) int descend(int depth) {
  volatile int local = 1;
  return depth ? descend(depth - 1) + local : 0;
}
#pragma omp end declare target

int main(int count, char **arguments) {
  CASE(permutes, 1, 64,
       EXPECT(__builtin_amdgcn_ds_bpermute(4 * (lane + 3), lane) == (lane + 3) % width);
       EXPECT(__builtin_amdgcn_ds_permute(4 * (lane + 3), lane) == (lane + width - 3) % width);
       EXPECT(__builtin_amdgcn_ds_swizzle(lane, 0x801b) == (lane ^ 3));
       EXPECT(__builtin_amdgcn_ds_swizzle(lane, 0x401f) == (lane ^ 16));
       EXPECT(__builtin_amdgcn_ds_swizzle(lane, 0x1c1f) == (lane ^ 7));
       EXPECT(__builtin_amdgcn_ds_swizzle(lane, 0x0058) == (lane & ~7) + 2);
       EXPECT(__builtin_amdgcn_ds_swizzle(lane, 0x143d) == (((lane & ~2) | 1) ^ 5));
       EXPECT(__builtin_amdgcn_readlane(lane * 2, width - 1) == 2 * width - 2);)
  CASE(dpp, 1, 64,
       EXPECT(DPP(0x1b, 15, 15, 0) == 100 + (lane ^ 3));
       EXPECT(DPP(0x102, 15, 15, 0) == (lane % 16 < 14 ? 102 + lane : -1));
       EXPECT(DPP(0x113, 15, 15, 1) == (lane % 16 >= 3 ? 97 + lane : 0));
       EXPECT(DPP(0x121, 15, 15, 0) == (lane % 16 ? 99 + lane : 115 + lane));
       EXPECT(DPP(0x140, 2, 4, 0) == (lane / 4 == 6 ? 100 + (lane ^ 15) : -1));)
  // The compiler turns this into a scan by DPP, whose result shows whether we read DPP as it does.
  CASE(scan, 1, 64, if (lane % 5 != 1) {
    int expected = 0;
    for (int other = 0; other < lane; other++)
      expected += other % 5 != 1 ? other * other : 0;
    int *sum = data + __builtin_amdgcn_readfirstlane(thread);
    EXPECT(__atomic_fetch_add(sum, lane * lane, __ATOMIC_RELAXED) == expected);
  })
  CASE(clocks, 1, 1, unsigned long before = __builtin_readsteadycounter();
       unsigned long cycles = __builtin_readcyclecounter(); __builtin_amdgcn_s_sleep(1);
       EXPECT(__builtin_readcyclecounter() != cycles);
       EXPECT(__builtin_readsteadycounter() > before);)

  FROM_PARTNER(active_source, 8)
  FROM_PARTNER(inactive_source, 7)
  FROM_CHOSEN(active_choice, 8)
  FROM_CHOSEN(inactive_choice, 7)
  MEET(warps_apart, 64)
  MEET(lanes_apart, 5)
  CASE(written_in_caller, 1, 64, EXPECT(lend(1 + data[0]) == 1);)
  CASE(unwritten_in_caller, 1, 64, EXPECT(lend(data[0]) == 1);)
  CASE(written_in_kernel, 1, 64, volatile int own[4]; own[1 + data[0]] = 1; EXPECT(own[1] == 1);)
  CASE(unwritten_in_kernel, 1, 64, volatile int own[4]; own[data[0]] = 1; EXPECT(own[1] == 1);)
  CASE(written_in_shared, 1, 1, tile[1 + data[0]] = 1; EXPECT(tile[1] == 1);)
  CASE(unwritten_in_shared, 1, 1, tile[data[0]] = 1; EXPECT(tile[1] == 1);)
  FOLLOW(own_stack, thread)
  FOLLOW(stack_of_next_lane, thread ^ 1)
  FOLLOW(stack_of_other_warp, thread % 64)
  CASE(fresh_frame, 1, 64, frame(1 + data[0]); EXPECT(frame(9 + data[0]) == 1);)
  CASE(stale_frame, 1, 64, frame(1 + data[0]); EXPECT(frame(data[0]) == 1);)
  CASE(shallow_recursion, 1, 64, EXPECT(descend(lane) == lane);)
  CASE(deep_recursion, 1, 64, EXPECT(descend(100000 + lane));)
  CASE(variable_array, 1, 64, volatile int array[lane / 8 + 1]; array[lane / 8] = lane;
       EXPECT(descend(2) + array[lane / 8] == 2 + lane);)
  CASE(unaligned_store, 1, 1, __builtin_memcpy((char *)data + 2 + thread, data + 8, 4);)
  CASE(unaligned_atomic, 1, 1,
       __atomic_fetch_add((int *)((char *)data + 2 + thread), 1, __ATOMIC_RELAXED);)
  CASE(unknown_but_skipped, 1, 64, if (data[0]) data[1] = __builtin_amdgcn_cubeid(lane, 1, 2);)
  CASE(unknown, 1, 64, data[lane] = __builtin_amdgcn_cubeid(lane, 1, 2);)
  CASE(trap, 1, 64, if (thread == 40) __builtin_trap();)
  return 2;
}
