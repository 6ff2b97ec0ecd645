#include "plain.h"

struct Stencil {
  static DEVICE void run(double *out, const double *a, int rows, int width) {
    grid_stride(unsigned(rows - 2) * (width - 2), [=](unsigned i) {
      int r = 1 + i / (width - 2), c = 1 + i % (width - 2);
      out[r * width + c] = a[(r - 1) * width + c] + a[r * width + c + 1];
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  int n = arguments.size, width = 256, rows = n / width;
  Buffer out(ramp(n)), a(ramp(n));
  launch<Stencil>(arguments.grid(n), out.argument(), a.argument(), rows, width);
  return verdict_on(out.fetch(), [=](int i) {
    bool is_inside = i / width % (rows - 1) && i % width % (width - 1);
    return i % 16 + (is_inside ? (i + 1) % 16 : 0);
  });
}
