#include <cstring>

#include "summary.h"

// NVIDIA has no atomic minimum of doubles. This turns their bits into integers of the same order,
// and back.
#define ORDERED(bits) ((bits) ^ (((bits) >> 63) & 0x7fffffffffffffff))

struct Totals {
  double sum;
  long long low, high;
  unsigned long long odd;
};

struct Statistics {
  static DEVICE long long key(double value) {
    long long bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return ORDERED(bits);
  }

  static DEVICE void run(const Pair *__restrict__ a, Totals *totals, unsigned pairs) {
    if (!block_has_tile(pairs))
      return;
    Summary mine = {0, NO_LOW, NO_HIGH, 0};
    for_each_in_tiles(pairs, [&](size_t i) {
      Pair pair = a[i];
      mine = Merge()(Merge()(mine, Summarize()(pair.x)), Summarize()(pair.y));
    });
    reduce_block(mine, Merge(), [=](Summary block) {
      atomic_add(&totals->sum, block.sum);
      atomic_add(&totals->odd, block.odd);
      atomic_min(&totals->low, key(block.low));
      atomic_max(&totals->high, key(block.high));
    });
  }
};

static double value_of(long long key) {
  double value;
  key = ORDERED(key);
  memcpy(&value, &key, sizeof value);
  return value;
}

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size;
  Buffer a(ramp(n));
  Buffer<Totals> totals({{0, INT64_MAX, INT64_MIN, 0}});
  launch<Statistics>(arguments.grid(n / 2 / TILE, REDUCING_TEAMS), a.argument<Pair>(),
                     totals.argument(), n / 2);
  Totals got = totals.fetch()[0];
  return verdict_on_ramp({got.sum, value_of(got.low), value_of(got.high), got.odd}, n);
}
