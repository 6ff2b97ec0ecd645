// Each thread takes the serial steps itself, and keeps its element in a register between them.
#include "native.h"

constexpr unsigned STEPS = 4;

struct ForkJoin {
  static DEVICE void run(double *a, unsigned n) {
    for_each_index(n, [=](unsigned i) {
      double value = a[i], step = 0;
#pragma unroll
      for (unsigned round = 0; round < STEPS; round++) {
        step += 1;
        value += step;
      }
      a[i] = value;
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size;
  Buffer a(ramp(n));
  launch<ForkJoin>(arguments.grid(n), a.argument(), n);
  return verdict_on(a.fetch(), [](unsigned i) { return i % 16 + STEPS * (STEPS + 1) / 2; });
}
