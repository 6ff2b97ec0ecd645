#include <omp.h>
#include <stdio.h>
void neighbour(int count) {
#pragma omp target parallel
  printf("%p\n", omp_alloc(count, omp_low_lat_mem_alloc));
}
