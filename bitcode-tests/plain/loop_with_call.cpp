#include "plain.h"

struct Blend {
  static DEVICE double blend(double x, double y) { return x + 2 * y; }
  static DEVICE void run(double *out, const double *a, const double *b, long n) {
    grid_stride(n, [=](long i) { out[i] = blend(b[i], a[i] + 1); });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long n = arguments.size;
  Buffer out(ramp(n)), a(ramp(n)), b(ramp(n));
  launch<Blend>(arguments.grid(n), out.argument(), a.argument(), b.argument(), n);
  return verdict_on(out.fetch(), [](unsigned i) { return i % 16 * 3 + 2; });
}
