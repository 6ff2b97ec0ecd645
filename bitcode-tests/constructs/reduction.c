// A loop of one iteration for each thread, which sums a double across the team.
#include "construct.h"
int main(int argc, char **argv) {
  int repeats = repeats_from(argc, argv);
  double sum = 0;
#pragma omp target parallel thread_limit(THREADS) map(sum)
  for (int round = 0; round < repeats; round++) {
#pragma omp for reduction(+ : sum)
    for (int i = 0; i < THREADS; i++)
      sum += i;
  }
  return verdict(sum, repeats * (THREADS * (THREADS - 1.0) / 2));
}
