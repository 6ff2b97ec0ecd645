// A chunk of a dynamic loop for each thread.
#include "construct.h"
int main(int argc, char **argv) {
  int n = repeats_from(argc, argv) * THREADS, wrong = 0, *marks = calloc(n, sizeof *marks);
#pragma omp target parallel for thread_limit(THREADS) schedule(dynamic) map(marks[0:n])
  for (int i = 0; i < n; i++)
    mark(&marks[i], 1);
  for (int i = 0; i < n; i++)
    wrong += marks[i] != 1;
  return verdict(wrong, 0);
}
