#include <omp.h>
void neighbour(int *count) {
#pragma omp target is_device_ptr(count)
  {
    omp_set_num_threads(*count);
#pragma omp parallel
    count[1 + omp_get_thread_num()] = omp_get_max_threads();
  }
}
