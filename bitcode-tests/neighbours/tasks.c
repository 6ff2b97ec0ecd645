void neighbour(int *count) {
#pragma omp target parallel is_device_ptr(count)
#pragma omp task depend(inout : *count) firstprivate(count)
#pragma omp atomic
  ++*count;
}
