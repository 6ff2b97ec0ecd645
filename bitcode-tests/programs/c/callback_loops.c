// The loops that flang calls, in the widths and with the chunks that flang 22 itself never asks for.
#include "check.h"
#include <stdint.h>
enum { TRIPS = 211, TEAMS = 3, THREADS = 37 };

#pragma omp begin declare target
int hits[TRIPS + 1];

#if defined(__NVPTX__) || defined(__AMDGPU__)
#define WIDTH(N, T)                                                                                \
  void __kmpc_for_static_loop_##N(void *, void(T, void *), void *, T, T, T, char);                 \
  void __kmpc_distribute_static_loop_##N(void *, void(T, void *), void *, T, T, char);             \
  void __kmpc_distribute_for_static_loop_##N(void *, void(T, void *), void *, T, T, T, T, char);   \
  static void hit_##N(T at, void *weight) {                                                        \
    _Pragma("omp atomic") hits[at] += (intptr_t)weight;                                            \
  }                                                                                                \
  static void loops_##N(T outer, T inner) {                                                        \
    __kmpc_for_static_loop_##N(0, hit_##N, (void *)1, TRIPS, THREADS, inner, 0);                   \
    if (omp_get_thread_num() == 0)                                                                 \
      __kmpc_distribute_static_loop_##N(0, hit_##N, (void *)100, TRIPS, outer, 0);                 \
    __kmpc_distribute_for_static_loop_##N(0, hit_##N, (void *)10000, TRIPS, THREADS, outer, inner, \
                                          1);                                                      \
  }
#else
#define WIDTH(N, T)                                                                                \
  static void loops_##N(T outer, T inner) { abort(); }
#endif
WIDTH(4, int32_t) WIDTH(4u, uint32_t) WIDTH(8, int64_t) WIDTH(8u, uint64_t)
#pragma omp end declare target

int main(void) {
  require_device();
#pragma omp target teams num_teams(TEAMS) thread_limit(128)
#pragma omp parallel num_threads(THREADS)
  {
    EQUAL(omp_get_num_threads(), THREADS);
    loops_4(50, 3), loops_4u(UINT32_MAX, 0), loops_8(0, 2), loops_8u(0, 0);
  }
#pragma omp target update from(hits)
  for (int i = 0; i <= TRIPS; i++)
    EQUAL(hits[i], i < TRIPS ? 4 * (TEAMS + 10100) : 0);
  return verdict();
}
