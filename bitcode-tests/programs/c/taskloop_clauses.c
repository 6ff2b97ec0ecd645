// `taskloop` with a variable that is both firstprivate and lastprivate, and with `if(simd: ...)`.
#include "check.h"

static int in_function(int value, int is_vector) {
#pragma omp taskloop simd firstprivate(value) lastprivate(value) if (simd : is_vector)
  for (int i = 0; i < 30; i++)
    value = i == 29 ? value + 1 : value;
  return value;
}

static int combined(int value) {
#pragma omp parallel masked taskloop firstprivate(value) lastprivate(value)
  for (int i = 0; i < 30; i++)
    value += i == 29;
  return value;
}

int main(int argc, char **argv) {
  int mapped = 7, results[3];
#pragma omp target parallel num_threads(64) map(mapped, results)
#pragma omp single
  {
    int pair[2] = {1, 2};
#pragma omp taskloop firstprivate(mapped, pair) lastprivate(mapped, pair)
    for (int i = 0; i < 100; i++)
      if (i == 99)
        mapped *= 3, pair[1] += pair[0];
#pragma omp task shared(pair, results)
    {
#pragma omp taskloop firstprivate(pair) lastprivate(pair)
      for (int i = 0; i < 5; i++)
        pair[0] += i == 4;
      results[0] = 10 * pair[0] + pair[1];
    }
#pragma omp taskwait
    results[1] = in_function(40, argc) + combined(100);
    // The task copies bytes that nothing has written.
    long sizes[4], unset;
    sizes[1] = omp_get_num_threads();
#pragma omp task firstprivate(sizes, unset)
    for (unset = 0; unset < 1; unset++)
      results[2] = sizes[1];
  }
  EQUAL(mapped, 21);
  EQUAL(results[0], 23);
  EQUAL(results[1], 142);
  EQUAL(results[2], 64);
  return verdict();
}
