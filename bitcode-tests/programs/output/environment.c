// Prints what `cancel` has done. With an argument, a team first shares an array of 300 MB.
#include <omp.h>
#include <stdio.h>

#if defined(__NVPTX__) || defined(__AMDGPU__)
#define ON_DEVICE(bytes) bytes
#else
#define ON_DEVICE(bytes) 2
#endif

#define ASK_THROUGH(bytes)                                                                         \
  char shared[ON_DEVICE(bytes)];                                                                   \
  _Pragma("omp parallel num_threads(2)") _Pragma("omp masked")                                     \
  shared[sizeof shared - count] = omp_get_cancellation();                                          \
  is_on = shared[sizeof shared - count]

int main(int count, char **words) {
  int is_on, iterations = 0, tasks = 0;
  if (count > 1) {
#pragma omp target map(from : is_on)
    { ASK_THROUGH(300000000); }
  } else {
#pragma omp target map(from : is_on)
    { ASK_THROUGH(100000); }
  }
#pragma omp target parallel num_threads(64) map(iterations, tasks)
  {
#pragma omp for
    for (int i = 0; i < 64; i++) {
#pragma omp cancel for
#pragma omp atomic
      iterations++;
    }
#pragma omp single
#pragma omp taskgroup
    for (int i = 0; i < 8; i++) {
#pragma omp task
      {
#pragma omp cancel taskgroup
#pragma omp atomic
        tasks++;
      }
    }
  }
  printf("cancellation %d, %d iterations, %d tasks\n", is_on, iterations, tasks);
}
