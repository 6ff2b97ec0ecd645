#include "plain.h"

constexpr int STEPS = 4;

APART void advance(double *step) { *step += 1; }

struct ForkJoin {
  static DEVICE void run(double *a, int rows, int width) {
    ROLLED for (int row = block_id(); row < rows; row += block_count()) {
      double *step = shared_array<double, 1>();
      if (thread_id() == 0)
        *step = 0;
      ROLLED for (int round = 0; round < STEPS; round++) {
        if (thread_id() == 0)
          advance(step);
        sync_block();
        ROLLED for (int column = thread_id(); column < width; column += THREADS)
          a[row * width + column] += *step;
        sync_block();
      }
    }
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  int n = arguments.size, width = 256;
  Buffer a(ramp(n));
  launch<ForkJoin>(arguments.grid(n), a.argument(), n / width, width);
  return verdict_on(a.fetch(), [](unsigned i) { return i % 16 + STEPS * (STEPS + 1) / 2; });
}
