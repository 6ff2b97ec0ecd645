// Each block adds its sum atomically, so unlike Lanework's the order of summation is not fixed.
#include "native.h"

struct Dot {
  static DEVICE void run(const Pair *__restrict__ a, const Pair *__restrict__ b, double *total,
                         unsigned pairs) {
    if (!block_has_tile(pairs))
      return;
    double sum = 0;
    for_each_in_tiles(pairs, [&](size_t i) {
      Pair left = a[i], right = b[i];
      sum += left.x * right.x;
      sum += left.y * right.y;
    });
    reduce_block(sum, Plus(), [=](double sum) { atomic_add(total, sum); });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size;
  Buffer a(ramp(n)), b(ramp(n)), total(ramp(1));
  launch<Dot>(arguments.grid(n / 2 / TILE, REDUCING_TEAMS), a.argument<Pair>(), b.argument<Pair>(),
              total.argument(), n / 2);
  // The squares of 0 to 15 add up to 1240.
  return verdict(total.fetch()[0], n / 16 * 1240.0);
}
