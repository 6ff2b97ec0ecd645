// A critical section that each thread passes once.
#include "construct.h"
int main(int argc, char **argv) {
  int repeats = repeats_from(argc, argv), count = 0;
#pragma omp target parallel thread_limit(THREADS) map(count)
  for (int round = 0; round < repeats; round++) {
#pragma omp critical
    mark(&count, count + 1);
  }
  return verdict(count, repeats * THREADS);
}
