#include "vectors.h"

double squared_norm(const double *values, int count) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(alloc : values[0 : count])
  for (int i = 0; i < count; i++)
    sum += square(values[i]);
  return sum;
}
