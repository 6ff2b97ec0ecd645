// A `libcuda.so` that times each launch of an unchanged OpenMP program.
//
// libomptarget opens it in place of the driver. It depends on the real `libcuda.so.1`, so every
// function that is not here is found there.
#include "driver.h"
#include "replay.h"

extern "C" {
int cuMemAlloc_v2(uint64_t *address, size_t bytes) {
  int status = try_driver("cuMemAlloc_v2", address, bytes);
  if (status == 0)
    replay::track(*address, bytes);
  return status;
}

int cuMemFree_v2(uint64_t address) {
  replay::forget(address);
  return try_driver("cuMemFree_v2", address);
}

int cuLaunchKernel(void *kernel, unsigned teams, unsigned teams_y, unsigned teams_z,
                   unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                   void *stream, void **parameters, void **extra) {
  constexpr int MAX_THREADS_PER_BLOCK = 0;
  int most_threads;
  driver("cuFuncGetAttribute", &most_threads, MAX_THREADS_PER_BLOCK, kernel);
  replay::time(stream, {teams, threads}, most_threads, [&](Grid grid) {
    driver("cuLaunchKernel", kernel, grid.teams, teams_y, teams_z, grid.threads, threads_y,
           threads_z, shared_bytes, stream, parameters, extra);
  });
  return 0;
}
}
