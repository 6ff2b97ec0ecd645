// Gauss-Seidel sweeps over a plate, as a graph of tiles that is recorded once and then replayed.
// A tile follows those above it and to its left. With an argument, the graph is printed as DOT.
#include <lanework.h>
#include <stdio.h>
#include <string.h>

enum { TILES = 3, SIDE = 4, N = TILES * SIDE + 2, SWEEPS = 5 };

#pragma omp begin declare target
static void relax(double (*plate)[N], int top, int left, int side) {
  for (int i = top; i < top + side; i++)
    for (int j = left; j < left + side; j++)
      plate[i][j] = (plate[i - 1][j] + plate[i + 1][j] + plate[i][j - 1] + plate[i][j + 1]) / 4;
}

// The tasks share no local variable, so any thread of the team may run them.
static void sweep(double (*plate)[N]) {
  for (int i = 1; i < N - 1; i += SIDE)
    for (int j = 1; j < N - 1; j += SIDE) {
      // A tile goes by its last point.
      int bottom = i + SIDE - 1, right = j + SIDE - 1;
#pragma omp task depend(in : plate[i - 1][right], plate[bottom][j - 1])                            \
    depend(inout : plate[bottom][right])
      relax(plate, i, j, SIDE);
    }
}
#pragma omp end declare target

int main(int argc, char **argv) {
  static double plate[N][N], serial[N][N];
  for (int j = 0; j < N; j++)
    plate[0][j] = serial[0][j] = 100;

#pragma omp target parallel map(plate)
#pragma omp single
  {
    for (int pass = 0; pass < SWEEPS; pass++)
      LANEWORK_TASKGRAPH(1) sweep(plate);
    if (argc > 1)
      lanework_print_taskgraph(1);
  }

  for (int pass = 0; pass < SWEEPS; pass++)
    relax(serial, 1, 1, N - 2);
  if (memcmp(plate, serial, sizeof plate))
    return puts("the result differs from the serial one"), 1;
  if (argc == 1)
    printf("%d sweeps, and the centre is at %.4f\n", SWEEPS, plate[N / 2][N / 2]);
}
