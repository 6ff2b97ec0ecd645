// Kernels that never set up the runtime: bare ones on a grid of three dimensions, and those that
// run constructors and destructors. They share a function with a kernel that does set it up.
#include "check.h"
#include <lanework.h>
#include <ompx.h>

enum { X = 8, Y = 4, Z = 4, THREADS = X * Y * Z, BLOCKS = 2 * 3 * 2 };

#pragma omp begin declare target
// The address escapes, so at every level the local goes on the data-sharing stack.
static int *volatile escapes[BLOCKS * THREADS];
static int doubled(int number, int place) {
  int local = number;
  escapes[place] = &local;
  *escapes[place] *= 2;
  return local;
}

struct Global {
  int *cell;
  Global() : cell(new int(doubled(21, 0))) {}
  ~Global() {
    if (!omp_is_initial_device() && *cell != doubled(22, 0))
      abort();
    delete cell;
  }
} global;
#pragma omp end declare target

int main() {
  require_device();
  int visits[BLOCKS * THREADS] = {};
  for (int round = 0; round < 2; round++) {
#pragma omp target parallel num_threads(THREADS) ompx_dyn_cgroup_mem(THREADS * sizeof(int))
    {
      int *shared = (int *)llvm_omp_target_dynamic_shared_alloc(), thread = omp_get_thread_num();
      shared[thread] = doubled(thread, thread);
#pragma omp barrier
      EQUAL(shared[THREADS - 1 - thread], 2 * (THREADS - 1 - thread));
      omp_free(omp_alloc(8, omp_pteam_mem_alloc), omp_pteam_mem_alloc);
    }

#pragma omp target teams ompx_bare num_teams(2, 3, 2) thread_limit(X, Y, Z)                        \
    ompx_dyn_cgroup_mem(THREADS * sizeof(int)) map(visits)
    {
      using namespace ompx;
      CHECK(block_dim_x() == X && block_dim_y() == Y && block_dim_z() == Z);
      CHECK(grid_dim_x() == 2 && grid_dim_y() == 3 && grid_dim_z() == 2);
      int thread = thread_id_x() + X * (thread_id_y() + Y * thread_id_z());
      int place = thread + THREADS * (block_id_x() + 2 * (block_id_y() + 3 * block_id_z()));
      visits[place]++;

      int *shared = (int *)llvm_omp_target_dynamic_shared_alloc();
      shared[thread] = doubled(place, place);
      sync_block();
      int other = shared[thread ^ 127];
      sync_block_divergent();
      shared[thread] = other;
      ompx_sync_block_acq_rel();
      EQUAL(shared[thread ^ 127], 2 * place);

      uint64_t all = lanework_all_lanes();
      int width = lanework_warp_size(), lane = thread % width;
      EQUAL(ballot_sync(all, thread % 4 == 1), all & 0x2222222222222222);
      EQUAL(shfl_down_sync(all, place, 3, 16), lane % 16 < 13 ? place + 3 : place);
      EQUAL(shfl_down_sync(all, long(place) << 33, 1, width), long(place + (lane + 1 < width)) << 33);
      EQUAL(shfl_down_sync(all, float(lane), 2, 4), lane | 2);
      EQUAL(shfl_down_sync(all, double(lane), 1, 2), lane | 1);
      EQUAL(lanework_reduce_add(all, lane), width * (width - 1) / 2);

      if (thread % 50 == 9) {
        int *cell = (int *)omp_calloc(1, sizeof(int), omp_low_lat_mem_alloc);
        CHECK(cell && *cell == 0);
        omp_free(cell);
      }
    }
  }
  for (int count : visits)
    EQUAL(count, 2);
#pragma omp target
  {
    EQUAL(*global.cell, 42);
    *global.cell = 44;
  }
  return verdict();
}
