// Each file here is linked with a plain benchmark. Its kernel uses one feature, and never runs.
#include <omp.h>
void neighbour(int *count, omp_lock_t *lock) {
#pragma omp target parallel is_device_ptr(count, lock)
  {
    omp_set_lock(lock);
    ++*count;
    omp_unset_lock(lock);
  }
}
