// An array reduced across all teams.
#include "kernel.h"
enum { BINS = 64 };
int main(int argc, char **argv) {
  long n = size_from(argc, argv, 1 << 16) / 16 * 16, wrong = 0;
  int *keys = calloc(n, sizeof(int)), *bins = calloc(BINS, sizeof(int));
  for (long i = 0; i < n; i++)
    keys[i] = i % 16;
#pragma omp target teams distribute parallel for GRID reduction(+ : bins[0:BINS]) map(to : keys[0:n])
  for (long i = 0; i < n; i++)
    bins[keys[i] * 4]++;
  for (int bin = 0; bin < BINS; bin++)
    wrong += bins[bin] != (bin % 4 ? 0 : n / 16);
  return verdict(wrong, 0);
}
