// A sparse matrix, in compressed rows of 1 to 4 entries, times a vector.
#include "kernel.h"
int main(int argc, char **argv) {
  int rows = size_from(argc, argv, 1 << 16) / 16 * 16, n = 0, wrong = 0;
  int *starts = calloc(rows + 1, sizeof(int)), *columns = calloc(rows, 4 * sizeof(int));
  double *values = ramp(4L * rows), *x = ramp(rows), *y = ramp(rows);
  for (int row = 0; row < rows; starts[++row] = n)
    for (int k = 0; k <= row % 4; k++)
      columns[n] = (row + 16 * k) % rows, values[n++] = 2;
#pragma omp target teams distribute parallel for GRID map(from : y[0:rows]) \
    map(to : starts[0:rows + 1], columns[0:n], values[0:n], x[0:rows])
  for (int row = 0; row < rows; row++) {
    double sum = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++)
      sum += values[at] * x[columns[at]];
    y[row] = sum;
  }
  for (int row = 0; row < rows; row++)
    wrong += y[row] != 2 * (row % 4 + 1) * x[row];
  return verdict(wrong, 0);
}
