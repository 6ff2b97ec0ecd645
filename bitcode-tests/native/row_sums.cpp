// One warp a row, which needs no barrier and no shared memory.
#include "native.h"

constexpr unsigned COLUMNS = 256, PAIRS = COLUMNS / 2;

struct RowSums {
  static DEVICE void run(const Pair *__restrict__ a, double *__restrict__ sums, unsigned rows) {
    unsigned lane = thread_id() % WARP, stride = grid_threads() / WARP;
#pragma unroll 1
    for (unsigned row = grid_thread() / WARP; row < rows; row += stride) {
      const Pair *mine = a + (row * PAIRS + lane);
      double sum = 0;
#pragma unroll
      for (unsigned i = 0; i < PAIRS; i += WARP) {
        Pair pair = mine[i];
        sum += pair.x + pair.y;
      }
      sum = reduce_warp(sum, Plus());
      if (lane == WARP - 1)
        sums[row] = sum;
    }
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned rows = arguments.size / COLUMNS;
  Buffer a(ramp(arguments.size)), sums(ramp(rows));
  launch<RowSums>(arguments.grid(rows * WARP), a.argument<Pair>(), sums.argument(), rows);
  return verdict_on(sums.fetch(), [](unsigned) { return COLUMNS * 7.5; });
}
