#include "plain.h"

constexpr int WIDTH = 8;

struct Nested {
  static DEVICE void run(double *a, long rows) {
    grid_stride(rows, [=](long row) {
      for (int i = 0; i < WIDTH; i++)
        a[row * WIDTH + i] *= 2;
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  long rows = arguments.size / WIDTH;
  Buffer a(ramp(arguments.size));
  launch<Nested>(arguments.grid(rows), a.argument(), rows);
  return verdict_on(a.fetch(), [](unsigned i) { return i % 16 * 2; });
}
