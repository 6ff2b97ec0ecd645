// What the plain kernels share. Each is its namesake in `benches`, line for line as a CUDA or HIP
// programmer would write it: the same loads, the same index types, and a constant size of block.
//
//     PROGRAM [SIZE [TEAMS THREADS]]
#pragma once
#include "../native/native.h"

constexpr unsigned THREADS = 256;

#define ROLLED _Pragma("unroll 1")

template <class Index, class Body> DEVICE void grid_stride(Index count, Body body) {
  ROLLED for (Index i = Index(block_id()) * THREADS + thread_id(); i < count;
              i += Index(block_count()) * THREADS) body(i);
}

// Thread 0 gets the block's result.
template <class T, class Fold> DEVICE T block_total(T value, Fold fold) {
#pragma unroll
  for (unsigned delta = WARP / 2; delta; delta /= 2)
    value = fold(value, shuffle_down(value, delta));
  T *partial = shared_array<T, THREADS / WARP>();
  if (thread_id() % WARP == 0)
    partial[thread_id() / WARP] = value;
  sync_block();
  if (thread_id() == 0)
    for (unsigned warp = 1; warp < THREADS / WARP; warp++)
      value = fold(value, partial[warp]);
  return value;
}
