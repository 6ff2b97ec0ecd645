#include "plain.h"

struct RowSums {
  static DEVICE void run(const double *a, double *sums, int rows, int width) {
    ROLLED for (int row = block_id(); row < rows; row += block_count()) {
      double sum = 0;
      ROLLED for (int column = thread_id(); column < width; column += THREADS)
        sum += a[row * width + column];
      sum = block_total(sum, Plus());
      if (thread_id() == 0)
        sums[row] = sum;
      sync_block();
    }
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  int n = arguments.size, width = 256, rows = n / width;
  Buffer a(ramp(n)), sums(ramp(rows));
  launch<RowSums>(arguments.grid(n), a.argument(), sums.argument(), rows, width);
  return verdict_on(sums.fetch(), [=](unsigned) { return width * 7.5; });
}
