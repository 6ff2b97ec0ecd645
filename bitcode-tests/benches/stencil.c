// Two collapsed loops over the inside of a rectangle.
#include "kernel.h"
int main(int argc, char **argv) {
  int width = 256, rows = size_from(argc, argv, 1 << 16) / width, n = rows * width, wrong = 0;
  double *out = ramp(n), *a = ramp(n);
#pragma omp target teams distribute parallel for collapse(2) GRID map(out[0:n]) map(to : a[0:n])
  for (int r = 1; r < rows - 1; r++)
    for (int c = 1; c < width - 1; c++)
      out[r * width + c] = a[(r - 1) * width + c] + a[r * width + c + 1];
  for (int i = 0; i < n; i++)
    wrong += out[i] != a[i] + (i / width % (rows - 1) && i % width % (width - 1) ? a[i + 1] : 0);
  return verdict(wrong, 0);
}
