// A `teams loop` whose body calls a function.
#include "kernel.h"
#pragma omp declare target
static double blend(double x, double y) { return x + 2 * y; }
#pragma omp end declare target
int main(int argc, char **argv) {
  long n = size_from(argc, argv, 1 << 16), wrong = 0;
  double *out = ramp(n), *a = ramp(n), *b = ramp(n);
#pragma omp target teams loop GRID map(from : out[0:n]) map(to : a[0:n], b[0:n])
  for (long i = 0; i < n; i++)
    out[i] = blend(b[i], a[i] + 1);
  for (long i = 0; i < n; i++)
    wrong += out[i] != 3 * a[i] + 2;
  return verdict(wrong, 0);
}
