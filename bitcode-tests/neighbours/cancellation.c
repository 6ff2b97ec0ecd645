void neighbour(int *count) {
#pragma omp target parallel is_device_ptr(count)
  {
#pragma omp cancel parallel if (*count)
#pragma omp barrier
  }
}
