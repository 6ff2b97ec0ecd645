// Kernels for measuring the simulator's own speed. The argument names one.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1 << 20, SIDE = 256, TEAMS = 64, THREADS = 256 };

// Unoptimised code runs many times more instructions in a round.
#ifdef __OPTIMIZE__
enum { ROUNDS = 16 };
#else
enum { ROUNDS = 1 };
#endif

#define LOOP target teams distribute parallel for num_teams(TEAMS) thread_limit(THREADS)

int main(int argc, char **argv) {
  double *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b), sum = 0;
  for (int i = 0; i < N; i++)
    a[i] = i % 16;
  const char *name = argc > 1 ? argv[1] : "";
#pragma omp target data map(to : a[0:N], b[0:N])
  for (int round = 0; round < ROUNDS; round++) {
    if (!strcmp(name, "triad")) {
#pragma omp LOOP
      for (int i = 0; i < N; i++)
        b[i] += 3 * a[i];
    } else if (!strcmp(name, "dot")) {
#pragma omp LOOP reduction(+ : sum)
      for (int i = 0; i < N; i++)
        sum += a[i] * b[i];
    } else if (!strcmp(name, "matrix")) {
#pragma omp LOOP collapse(2)
      for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE / 4; j++) {
          double cell = 0;
          for (int k = 0; k < SIDE; k++)
            cell += a[i * SIDE + k] * a[k * SIDE + j];
          b[i * SIDE + j] = cell;
        }
    } else if (!strcmp(name, "stencil")) {
#pragma omp LOOP
      for (int i = 0; i < N / 4; i++)
        b[i + 1] = a[i] + a[i + 1] + a[i + 2];
    } else if (!strcmp(name, "math")) {
#pragma omp LOOP
      for (int i = 0; i < N / 4; i++)
        b[i] = sin(a[i]) + exp(a[i]);
    } else if (!strcmp(name, "divergent")) {
#pragma omp LOOP
      for (int i = 0; i < N / 32; i++) {
        int steps = 0;
        for (unsigned long n = i + 1; n != 1; steps++)
          n = n % 2 ? 3 * n + 1 : n / 2;
        b[i] = steps;
      }
    }
  }
  return puts("ok") < 0;
}
