// Recursion, large frames and variable-length arrays get their stack with no variable set.
#include "check.h"

#pragma omp begin declare target
int descend(int levels);

__attribute__((noinline)) static void fill(int *cells, int count, int first) {
  for (int i = 0; i < count; i++)
    cells[i] = first + i;
}

__attribute__((noinline)) static int misalignment(void *volatile address) {
  return (unsigned long)address % 64;
}

// Calls run above the arrays.
__attribute__((noinline)) static int arrays(int count, int first) {
  int fixed[20], *outer = __builtin_alloca(count * sizeof(int)), sum = 0;
  int sized[count];
  fill(sized, count, 7);
  EQUAL(sized[0], 7);
  fill(fixed, 20, 0);
  fill(outer, count, first);
  for (int round = 1; round <= 3; round++) {
    int *inner = __builtin_alloca_with_align((round + first % 5) * sizeof(int), 8 * 64);
    EQUAL(misalignment(inner), 0);
    fill(inner, round + first % 5, 100);
    sum += descend(1);
    sum += inner[round - 1];
  }
  return sum + outer[0] + outer[count - 1] + fixed[19];
}
#pragma omp end declare target

int main(int count, char **words) {
  require_device();
#pragma omp target parallel for num_threads(64)
  for (int i = 0; i < 64; i++) {
    EQUAL(omp_get_num_threads(), 64);
    int length = i == 9 ? 2000 * count : i + count;
    EQUAL(arrays(length, i), 306 + 2 * i + length - 1 + 19);
  }

  // This frame alone is larger than what recursion is given.
#pragma omp target
  {
    int large[5000];
    fill(large, 5000, 0);
    EQUAL(descend(40) + large[4999 * count], 5039);
  }
  return verdict();
}
