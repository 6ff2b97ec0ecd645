// A graph of almost empty tasks, each after its neighbours above and to the left.
// The arguments are the number of tasks, of passes and of threads.
#include "../benches/kernel.h"
#include <lanework.h>
enum { WIDTH = 10, ROW = WIDTH + 1 };

int main(int argc, char **argv) {
  int rows = argc > 1 ? atoi(argv[1]) / WIDTH : 10, passes = argc > 2 ? atoi(argv[2]) : 3;
  int threads = argc > 3 ? atoi(argv[3]) : 128, cells = (rows + 1) * ROW;
  int *grid = calloc(cells, sizeof *grid);
#pragma omp target parallel num_threads(threads) map(grid[0 : cells])
#pragma omp single
  for (int pass = 0; pass < passes; pass++)
    LANEWORK_TASKGRAPH(0)
    for (int i = 0; i < rows * WIDTH; i++) {
      int *cell = &grid[(i / WIDTH + 1) * ROW + i % WIDTH + 1];
#pragma omp task depend(in : cell[-1], cell[-ROW]) depend(inout : *cell)
      *cell = (cell[-1] > cell[-ROW] ? cell[-1] : cell[-ROW]) + 1 + (i ? 0 : *cell);
    }
  return verdict(grid[cells - 1], passes ? passes + rows + WIDTH - 2 : 0);
}
