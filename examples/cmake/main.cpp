// Calls a static library from a kernel, and then has it run a kernel of its own.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "vectors.h"

int main(int argc, char **argv) {
  int count = argc > 1 ? std::atoi(argv[1]) : 100;
  std::vector<double> vector(count);
  double *values = vector.data(), norm, expected = 0;
#pragma omp target data map(alloc : values[0 : count])
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < count; i++)
      values[i] = square(i % 10);
    norm = squared_norm(values, count);
  }
  for (int i = 0; i < count; i++)
    expected += square(square(i % 10));
  std::printf("squared norm %.0f\n", norm);
  return norm != expected;
}
