// Prints the nanoseconds between two CUDA events, with a kernel between them.
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>

int main(void) {
  omp_get_num_devices();
  void *driver = dlopen("libcuda.so", RTLD_NOW), *start, *end;
  int (*create)(void **, unsigned) = dlsym(driver, "cuEventCreate");
  int (*record)(void *, void *) = dlsym(driver, "cuEventRecord");
  int (*wait)(void *) = dlsym(driver, "cuEventSynchronize");
  int (*elapsed)(float *, void *, void *) = dlsym(driver, "cuEventElapsedTime");
  float milliseconds;
  int values[64];
  if (create(&start, 0) || create(&end, 0) || record(start, NULL) || wait(start))
    return 1;
#pragma omp target parallel for map(from : values)
  for (int i = 0; i < 64; i++)
    values[i] = i;
  enum { NOT_READY = 600 };
  if (record(end, NULL) || elapsed(&milliseconds, start, end) != NOT_READY)
    return 2;
  if (wait(end) || elapsed(&milliseconds, start, end))
    return 3;
  printf("%.0f\n", milliseconds * 1e6);
}
