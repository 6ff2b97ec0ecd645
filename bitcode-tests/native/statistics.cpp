#include "totals.h"

struct Statistics {
  static DEVICE void run(const Pair *__restrict__ a, Totals *totals, unsigned pairs) {
    if (!block_has_tile(pairs))
      return;
    Summary mine = {0, NO_LOW, NO_HIGH, 0};
    for_each_in_tiles(pairs, [&](size_t i) {
      Pair pair = a[i];
      mine = Merge()(Merge()(mine, Summarize()(pair.x)), Summarize()(pair.y));
    });
    reduce_block(mine, Merge(), [=](Summary block) { totals->add(block); });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size;
  Buffer a(ramp(n));
  Buffer totals(std::vector<Totals>(1));
  launch<Statistics>(arguments.grid(n / 2 / TILE, REDUCING_TEAMS), a.argument<Pair>(),
                     totals.argument(), n / 2);
  return verdict_on_ramp(totals.fetch()[0].summary(), n);
}
