#include "plain.h"

struct Triad {
  static DEVICE void run(double *a, const double *b, const double *c, long n) {
    grid_stride(n, [=](long i) { a[i] = b[i] + 2 * c[i]; });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long n = arguments.size;
  Buffer a(ramp(n)), b(ramp(n)), c(ramp(n));
  launch<Triad>(arguments.grid(n), a.argument(), b.argument(), c.argument(), n);
  return verdict_on(a.fetch(), [](unsigned i) { return i % 16 * 3; });
}
