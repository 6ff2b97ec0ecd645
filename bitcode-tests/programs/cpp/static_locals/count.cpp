#include "count.h"

#pragma omp begin declare target
static int numbers;

int next_number() {
  int number;
#pragma omp atomic capture
  number = ++numbers;
  return number;
}

int common_number_elsewhere() { return common_number(); }
#pragma omp end declare target
