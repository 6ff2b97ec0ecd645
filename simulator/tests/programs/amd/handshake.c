// Two kernels that each wait for the other, so they finish only if they run at the same time.
#include <stdio.h>

int arrived[2];
#pragma omp declare target(arrived)

int main(void) {
  int met = 0;
#pragma omp parallel for num_threads(2) reduction(+ : met)
  for (int side = 0; side < 2; side++) {
    int seen = 0;
#pragma omp target map(seen)
    {
      __atomic_store_n(&arrived[side], 1, __ATOMIC_RELEASE);
      while (!seen)
        seen = __atomic_load_n(&arrived[!side], __ATOMIC_ACQUIRE);
    }
    met += seen;
  }
  puts(met == 2 ? "ok" : "wrong");
}
