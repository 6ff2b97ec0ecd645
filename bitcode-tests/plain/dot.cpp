#include "plain.h"

struct Dot {
  static DEVICE void run(const double *a, const double *b, double *total, long n) {
    double sum = 0;
    grid_stride(n, [&](long i) { sum += a[i] * b[i]; });
    sum = block_total(sum, Plus());
    if (thread_id() == 0)
      atomic_add(total, sum);
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long n = arguments.size;
  Buffer a(ramp(n)), b(ramp(n)), total(ramp(1));
  launch<Dot>(arguments.grid(n, REDUCING_TEAMS), a.argument(), b.argument(), total.argument(), n);
  return verdict(total.fetch()[0], n / 16 * 1240.0);
}
