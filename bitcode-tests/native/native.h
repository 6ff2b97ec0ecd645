// What the native kernels share. Each does the work of its namesake in `benches`, with no runtime.
//
// nvcc builds them as CUDA, for timing on a GPU. clang builds the same code as bare OpenMP kernels,
// which the simulator can run for both vendors.
//
//     PROGRAM [SIZE [TEAMS THREADS]]
#pragma once
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../timing/replay.h"

#ifdef __CUDACC__
#include "platform/cuda.h"
#else
#include "platform/openmp.h"
#endif

// Two elements, moved by one instruction.
struct alignas(16) Pair {
  double x, y;
};

DEVICE unsigned grid_thread() { return block_id() * block_size() + thread_id(); }
DEVICE unsigned grid_threads() { return block_count() * block_size(); }

// Unrolling would cost a division for the trip count, and a full GPU has enough loads in flight.
template <class Body> DEVICE void for_each_index(unsigned count, Body body) {
  unsigned stride = grid_threads();
#pragma unroll 1
  for (unsigned i = grid_thread(); i < count; i += stride)
    body(i);
}

// Folds the values of a block of whole warps, and has one thread pass the result to `publish`.
template <class T, class Fold, class Publish>
DEVICE void reduce_block(T value, Fold fold, Publish publish) {
  value = reduce_warp(value, fold);
  unsigned warps = block_size() / WARP;
  T *partial = shared_array<T, 1024 / WARP>();
  if (warps > 1) {
    if (thread_id() % WARP == WARP - 1)
      partial[thread_id() / WARP] = value;
    sync_block();
  }
  if (thread_id() == WARP - 1) {
#pragma unroll 1
    for (unsigned warp = 1; warp < warps; warp++)
      value = fold(value, partial[warp]);
    publish(value);
  }
}

struct Plus {
  template <class T> DEVICE T operator()(T a, T b) const { return a + b; }
};

// A thread of a reduction loads this many pairs at once.
constexpr unsigned TILE = 4;

// A block that this refuses has nothing to add to a reduction.
DEVICE bool block_has_tile(unsigned pairs) { return block_id() * block_size() * TILE < pairs; }

// Hands out `pairs` in tiles of a warp's loads, which must divide it.
template <class Body> DEVICE void for_each_in_tiles(unsigned pairs, Body body) {
  unsigned lane = thread_id() % WARP, stride = grid_threads() * TILE;
#pragma unroll 1
  for (unsigned first = (grid_thread() - lane) * TILE + lane; first < pairs; first += stride) {
#pragma unroll
    for (unsigned load = 0; load < TILE; load++)
      body(size_t(first) + load * WARP);
  }
}

// More teams than this gain a reduction nothing, and each ends with atomic updates.
constexpr unsigned REDUCING_TEAMS = 2048;

struct Arguments {
  // A multiple of 4096.
  unsigned size = 1 << 16;
  Grid chosen = {0, 0};

  Arguments(int argc, char **argv) {
    if (argc > 1)
      size = std::max(atoi(argv[1]) / 4096, 1) * 4096;
    if (argc > 3)
      chosen = {unsigned(atoi(argv[2])), unsigned(atoi(argv[3]))};
  }

  // Returns the grid that was asked for, or else one with a thread for each of `items`.
  Grid grid(unsigned items, unsigned most_teams = ~0u) const {
    return chosen.teams ? chosen : Grid{std::min((items + 255) / 256, most_teams), 256};
  }
};

// 0, 1, ..., 15, 0, 1, ...
inline std::vector<double> ramp(unsigned size) {
  std::vector<double> values(size);
  for (unsigned i = 0; i < size; i++)
    values[i] = i % 16;
  return values;
}

inline int verdict(double got, double expected) {
  if (got == expected)
    return puts("ok") < 0;
  printf("got %.17g, expected %.17g\n", got, expected);
  return 1;
}

// Checks that element `i` is `expected(i)`.
template <class T, class Expected> int verdict_on(const std::vector<T> &values, Expected expected) {
  unsigned wrong = 0;
  for (unsigned i = 0; i < values.size(); i++)
    wrong += values[i] != expected(i);
  return verdict(wrong, 0);
}
