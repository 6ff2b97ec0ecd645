// A section's copy on the device is aligned for its elements, whatever its whole array promises.
#include "check.h"
enum { N = 64 };

typedef float Aligned[N] __attribute__((aligned(64)));
Aligned global;

int main(void) {
  require_device();
  _Alignas(64) float local[N];
  for (int i = 0; i < N; i++)
    local[i] = global[i] = i;

#pragma omp target data map(global[3 : 20])
#pragma omp target map(local[1 : 20])
  {
    float first = global[4] + global[5] + global[6] + global[7];
    for (int i = 4; i < 12; i++)
      local[i] += first;
  }
  for (int i = 0; i < N; i++)
    EQUAL(local[i], i >= 4 && i < 12 ? i + 22 : i);

#pragma omp target firstprivate(local)
  EQUAL((unsigned long)local % 64, 0);
  return verdict();
}
