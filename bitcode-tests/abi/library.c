// Makes clang declare every function of the C library's side of the runtime. Never linked.
#include <assert.h>
#include <lanework.h>
#include <omp.h>
#include <ompx.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma omp begin declare target
struct Odd {
  char bytes[5];
};

void *functions[] = {
    abort,  abs,    fflush, fprintf, fputc,  fputs,   free,    labs,     llabs,   malloc,
    memchr, memcmp, memcpy, memmove, memset, putc,    putchar, puts,     strcat,  strchr,
    strcmp, strcpy, strlen, strncmp, strncpy, strnlen, strrchr, vfprintf,
    snprintf, sprintf, vsnprintf, vsprintf,

    aligned_alloc, calloc, omp_init_allocator, omp_destroy_allocator, omp_alloc, omp_aligned_alloc,
    omp_calloc, omp_aligned_calloc, omp_realloc, omp_free, omp_get_default_allocator,
    omp_set_default_allocator,

    ompx_thread_id, ompx_block_id, ompx_block_dim, ompx_grid_dim, ompx_sync_block,
    ompx_sync_block_acq_rel, ompx_sync_block_divergent, ompx_ballot_sync, ompx_shfl_down_sync_i,
    ompx_shfl_down_sync_f, ompx_shfl_down_sync_l, ompx_shfl_down_sync_d,
    llvm_omp_target_dynamic_shared_alloc,

    lanework_warp_size, lanework_lane, lanework_lanes_below, lanework_lanes_above,
    lanework_active_lanes, lanework_sync_lanes, lanework_ballot, lanework_shuffle_32,
    lanework_shuffle_64, lanework_shuffle_down_32, lanework_shuffle_down_64, lanework_reduce_32,
    lanework_reduce_64, lanework_yield,
#ifdef __AMDGPU__
    printf, vprintf, realloc,
#endif
};

#pragma clang diagnostic ignored "-Watomic-alignment"
void calls(struct Odd *odd, double _Complex *z, float _Complex *w) {
  assert(odd);
  __atomic_load(odd, odd + 1, __ATOMIC_RELAXED);
  __atomic_store(odd, odd + 1, __ATOMIC_RELAXED);
  __atomic_exchange(odd, odd + 1, odd + 2, __ATOMIC_RELAXED);
  __atomic_compare_exchange(odd, odd + 1, odd + 2, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  z[0] = z[1] * z[2] / z[3];
  w[0] = w[1] * w[2] / w[3];
#pragma omp error at(execution)
  omp_depend_t dependence;
#pragma omp depobj(dependence) depend(in : odd)
#pragma omp depobj(dependence) destroy
}
#pragma omp end declare target
