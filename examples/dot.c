// A dot product on the GPU.
#include <omp.h>
#include <stdio.h>

enum { N = 10000 };
static double a[N], b[N];

int main(void) {
  for (int i = 0; i < N; i++) {
    a[i] = i;
    b[i] = 2;
  }

  double sum = 0;
  int teams = 0, threads = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : a, b)                 \
    map(from : teams, threads)
  for (int i = 0; i < N; i++) {
    sum += a[i] * b[i];
    if (i == 0) {
      teams = omp_get_num_teams();
      threads = omp_get_num_threads();
    }
  }

  printf("dot product %.0f, from %d teams of %d threads\n", sum, teams, threads);
  return sum != (double)N * (N - 1);
}
