// The typed operations of lanework.h over whole warps and scattered lanes, and on the host.
#include "check.h"
#include <lanework.h>
#include <ompx.h>

#pragma omp begin declare target
static int value_of(int lane) { return lane * 37 % 23 - 9; }

// Exactly `lanes` call this.
static void collectives(uint64_t lanes) {
  int lane = lanework_lane(), mine = value_of(lane), last = 63 - __builtin_clzll(lanes);
  int sum = 0, least = 99, most = -99, parity = 0;
  unsigned long product = 1;
  for (uint64_t rest = lanes; rest; rest &= rest - 1) {
    int value = value_of(__builtin_ctzll(rest));
    sum += value, parity ^= value, product *= value | 1;
    least = value < least ? value : least, most = value > most ? value : most;
  }
  CHECK(lanework_active_lanes() >> lane & 1);
  EQUAL(lanework_reduce_add(lanes, mine), sum);
  CHECK(lanework_reduce_add(lanes, mine / 4.0) == sum / 4.0);
  EQUAL(lanework_reduce_mul(lanes, (unsigned long)(mine | 1)), product);
  EQUAL(lanework_reduce_min(lanes, mine * (1ll << 40)), least * (1ll << 40));
  CHECK(lanework_reduce_max(lanes, mine / 2.0f) == most / 2.0f);
  EQUAL(lanework_reduce_xor(lanes, mine), parity);
  EQUAL(lanework_reduce_or(lanes, 1ull << lane), lanes);
  EQUAL(lanework_reduce_and(lanes, ~(1ul << lane)), ~lanes);
  CHECK(lanework_shuffle(lanes, mine / 8.0, last) == value_of(last) / 8.0);
  CHECK(lanework_shuffle_down(lanes, mine / 8.0f, last - lane) == value_of(last) / 8.0f);
  lanework_sync_lanes(lanes);
}
#pragma omp end declare target

int main(void) {
  require_device();
  EQUAL(lanework_all_lanes(), 1);
  collectives(1);
  // On AMD a lock costs other kernels their lanes, but never a bare one.
#pragma omp target
  {
    omp_lock_t lock;
    omp_init_lock(&lock), omp_set_lock(&lock);
    CHECK(!omp_test_lock(&lock));
  }
#pragma omp target teams ompx_bare num_teams(1) thread_limit(64)
  {
    EQUAL(ompx_block_dim_x(), 64);
    EQUAL(lanework_lane(), ompx_thread_id_x() % lanework_warp_size());
    uint64_t all = lanework_all_lanes();
    EQUAL(__builtin_popcountll(all), lanework_warp_size());
    for (int period = 1; period < 8; period += 3) {
      int chosen = lanework_lane() % period == 0 || lanework_lane() < 3;
      uint64_t set = lanework_ballot(all, chosen);
      collectives(chosen ? set : all & ~set);
    }
  }
  return verdict();
}
