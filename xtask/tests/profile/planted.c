// Kernels that are each slow for one reason. A comment marks the line that the profile must name.
#include <stdlib.h>

enum { N = 4096, STRIDE = 16 };

static void well_made(float *a, float *b) {
#pragma omp target teams distribute parallel for // well_made
  for (int i = 0; i < N * STRIDE; i++)
    b[i] = 2 * a[i];
}

static void strided(float *a, float *b) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
    float x = b[i];
    x += a[i * STRIDE]; // strided
    b[i] = x;
  }
}

static void one_lane(float *a) {
#pragma omp target
  for (int i = 1; i < N; i++)
    a[i] = a[i - 1] * a[i] + i; // one_lane
}

static void divergent(float *a) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
    unsigned x = i;
    for (int k = i % 16 < 2 ? 200 + i % 2 : 2; k; k--) x = (x * x + k) ^ (x >> 7); // divergent
    a[i] = x;
  }
}

#pragma omp begin declare target
static void descend(float *a, int depth) {
  if (depth)
    descend(a, depth - 1);
#pragma omp parallel for
  for (int i = 0; i < N / 4; i++)
    a[i] += depth;
}
#pragma omp end declare target

static void generic(float *a, int depth) {
#pragma omp target
  descend(a, depth);
}

int main(int argc, char **argv) {
  float *a = calloc(N * STRIDE, sizeof *a), *b = calloc(N * STRIDE, sizeof *b);
#pragma omp target data map(a[0 : N * STRIDE], b[0 : N * STRIDE])
  {
    well_made(a, b);
    well_made(b, a);
    strided(a, b);
    one_lane(a);
    divergent(a);
    generic(a, argc);
  }
  return argc > 1 ? atoi(argv[1]) : 0;
}
