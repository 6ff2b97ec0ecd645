// The operations across a warp, for the whole warp, for its lowest lanes and for scattered ones.
// clang's own code reaches only some of them.
#include "check.h"
#include <stdint.h>

// The host has none of these functions, and never runs the code that calls them.
#if defined(__NVPTX__) || defined(__AMDGPU__)
#define DEVICE
#else
#define DEVICE __attribute__((weak))
#endif

#pragma omp begin declare target
DEVICE uint32_t __kmpc_get_warp_size(void);
DEVICE uint64_t __kmpc_warp_active_thread_mask(void);
DEVICE void __kmpc_syncwarp(uint64_t lanes);
DEVICE uint64_t lanework_lanes_below(void);
DEVICE uint64_t lanework_lanes_above(void);
DEVICE uint64_t lanework_ballot(uint64_t lanes, int vote);
DEVICE uint32_t lanework_shuffle_32(uint64_t lanes, uint32_t word, uint32_t source);
DEVICE uint64_t lanework_shuffle_64(uint64_t lanes, uint64_t value, uint32_t source);
DEVICE uint32_t lanework_shuffle_down_32(uint64_t lanes, uint32_t word, uint32_t delta);
DEVICE uint64_t lanework_shuffle_down_64(uint64_t lanes, uint64_t value, uint32_t delta);
DEVICE uint64_t lanework_reduce_64(uint64_t lanes, uint64_t value,
                                   uint64_t combine(uint64_t, uint64_t));

enum { THREADS = 128 };
static int notes[THREADS];

// Differs between lanes in both halves.
static uint64_t value_of(int lane) { return (lane + 1) * 0x100000003ull; }

static uint64_t add(uint64_t a, uint64_t b) { return a + b; }

// Exactly `lanes` call this.
static void collectives(uint64_t lanes, int lane, int *warp_notes) {
  int first = __builtin_ctzll(lanes), last = 63 - __builtin_clzll(lanes);
  uint64_t mine = value_of(lane), higher = lanes & lanework_lanes_above(), sum = 0;
  int next = higher ? __builtin_ctzll(higher) : lane;

  uint64_t active = __kmpc_warp_active_thread_mask();
  CHECK(active >> lane & 1);
  EQUAL(lanework_ballot(lanes, 1), lanes);
  EQUAL(lanework_ballot(lanes, lane % 2), lanes & 0xaaaaaaaaaaaaaaaa);
  EQUAL(lanework_shuffle_32(lanes, mine, last), (uint32_t)value_of(last));
  EQUAL(lanework_shuffle_64(lanes, mine, next), value_of(next));
  EQUAL(lanework_shuffle_down_32(lanes, mine, last - lane), (uint32_t)value_of(last));
  EQUAL(lanework_shuffle_down_64(lanes, mine, next - lane), value_of(next));

  warp_notes[lane] = lanes % 1000 + lane;
  __kmpc_syncwarp(lanes);
  EQUAL(warp_notes[next], lanes % 1000 + next);
  __kmpc_syncwarp(lanes);

  uint64_t total = lanework_reduce_64(lanes, mine, add);
  if (lane == first) {
    for (int other = first; other <= last; other++)
      sum += lanes >> other & 1 ? value_of(other) : 0;
    EQUAL(total, sum);
  }
}
#pragma omp end declare target

int main(void) {
  require_device();
#pragma omp target parallel num_threads(THREADS)
  {
    int width = __kmpc_get_warp_size(), lane = omp_get_thread_num() % width;
    uint64_t all = ~0ull >> (64 - width), own = 1ull << lane;
    EQUAL(omp_get_num_threads(), THREADS);
    EQUAL(lanework_lanes_below(), own - 1);
    EQUAL(lanework_lanes_above(), all & ~(own - 1) & ~own);
    EQUAL(__kmpc_warp_active_thread_mask() & ~all, 0);

    const uint64_t sets[] = {all, 1, 7, all >> 1, all >> width / 2, 1ull << (width - 1),
                             0x5555555555555555, 0x8000000180000001, 0xa4c1f00000000000};
    uint64_t random = 22;
    for (int k = 0; k < 30; k++) {
      random = random * 6364136223846793005 + 1442695040888963407;
      uint64_t set = all & (k < 9 ? sets[k] : k % 2 ? random : random & random >> 7);
      // The set and the rest of the warp work at the same time, from different branches.
      int *warp_notes = notes + omp_get_thread_num() - lane;
      if (set & own)
        collectives(set, lane, warp_notes);
      else if (k % 3 != 2)
        collectives(all & ~set, lane, warp_notes);
      __kmpc_syncwarp(all);
    }
  }
  return verdict();
}
