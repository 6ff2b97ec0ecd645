#include "../native/totals.h"
#include "plain.h"

struct Statistics {
  static DEVICE Summary merge(Summary a, Summary b) {
    return {a.sum + b.sum, b.low < a.low ? b.low : a.low, b.high > a.high ? b.high : a.high,
            a.odd + b.odd};
  }

  static DEVICE void run(const double *a, Totals *totals, long n) {
    Summary mine = {0, NO_LOW, NO_HIGH, 0};
    grid_stride(n, [&](long i) { mine = merge(mine, Summarize()(a[i])); });
    mine = block_total(mine, [](Summary a, Summary b) { return merge(a, b); });
    if (thread_id() == 0)
      totals->add(mine);
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long n = arguments.size;
  Buffer a(ramp(n));
  Buffer totals(std::vector<Totals>(1));
  launch<Statistics>(arguments.grid(n, REDUCING_TEAMS), a.argument(), totals.argument(), n);
  return verdict_on_ramp(totals.fetch()[0].summary(), n);
}
