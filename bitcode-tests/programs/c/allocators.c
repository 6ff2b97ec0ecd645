// OpenMP's allocators with their traits and fallbacks, and the rest of C's heap.
#include "check.h"
#include <stdint.h>
#include <string.h>

#pragma omp begin declare target
#if defined(__NVPTX__)
#define IS_SHARED(block) __nvvm_isspacep_shared(block)
#elif defined(__AMDGPU__)
#define IS_SHARED(block) __builtin_amdgcn_is_shared((__attribute__((address_space(0))) void *)(block))
#else
#define IS_SHARED(block) 0
#endif

#define HUGE ((size_t)1 << 40)
#define MAKE(space, ...)                                                                           \
  omp_init_allocator(space, sizeof(omp_alloctrait_t[]){__VA_ARGS__} / sizeof(omp_alloctrait_t),    \
                     (omp_alloctrait_t[]){__VA_ARGS__})

// Through a volatile, or the compiler would take these on trust.
static uintptr_t address(void *volatile block) { return (uintptr_t)block; }

static int holds(const char *block, int byte, int bytes) {
  int same = block != 0;
  for (int i = 0; same && i < bytes; i++)
    same = block[i] == byte;
  return same;
}

static void traits(void) {
  omp_allocator_handle_t last = MAKE(omp_default_mem_space, {omp_atk_pool_size, 100},
                                     {omp_atk_fallback, omp_atv_null_fb});
  omp_allocator_handle_t first =
      MAKE(omp_low_lat_mem_space, {omp_atk_pool_size, 64}, {omp_atk_alignment, 128},
           {omp_atk_fallback, omp_atv_allocator_fb}, {omp_atk_fb_data, last});
  for (int round = 0; round < 2; round++) {
    void *a = omp_alloc(64, first), *b = omp_alloc(60, first), *c = omp_alloc(40, last);
    CHECK(a && IS_SHARED(a) && address(a) % 128 == 0);
    CHECK(b && !IS_SHARED(b) && address(b) % 128 == 0);
    CHECK(c && !omp_alloc(1, first) && !omp_realloc(c, 41, omp_null_allocator, last));
    omp_free(a, first), omp_free(b, omp_null_allocator), omp_free(c, last);
  }
  omp_destroy_allocator(first), omp_destroy_allocator(last);

  // All of shared memory has come back, and when it is full the default fallback is the heap.
  void *whole = omp_alloc(4080, omp_cgroup_mem_alloc), *more = omp_alloc(1, omp_thread_mem_alloc);
  CHECK(IS_SHARED(whole) && more && !IS_SHARED(more));
  omp_free(whole, omp_cgroup_mem_alloc), omp_free(more, omp_thread_mem_alloc);

  omp_allocator_handle_t wide = MAKE(omp_low_lat_mem_space, {omp_atk_access, omp_atv_all},
                                     {omp_atk_pool_size, 8});
  void *within = omp_alloc(8, wide), *beyond = omp_alloc(8, wide);
  CHECK(within && !IS_SHARED(within) && beyond);
  omp_free(within, wide), omp_free(beyond, wide), omp_destroy_allocator(wide);

  EQUAL(MAKE(omp_default_mem_space, {omp_atk_alignment, 3}), omp_null_allocator);
  CHECK(!omp_alloc(0, omp_default_mem_alloc) && !omp_alloc(HUGE, omp_low_lat_mem_alloc));
  CHECK(!omp_calloc(HUGE, HUGE, omp_large_cap_mem_alloc) && !address(calloc(HUGE, HUGE)));
}

// Each lane has its own size, and in turn every predefined allocator.
__attribute__((noinline)) static void churn(int i, omp_allocator_handle_t counted) {
  int bytes = 1 + i % 40, alignment = 8 << i % 6, mark = 1 + i % 100;
  char *block = omp_aligned_calloc(alignment, bytes, 1, 1 + i % 8);
  CHECK(holds(block, 0, bytes) && address(block) % alignment == 0);
  memset(block, mark, bytes);
  void *ticket = omp_alloc(1, counted);
  CHECK(ticket);
  block = omp_realloc(block, 2 * bytes, omp_null_allocator, omp_null_allocator);
  char *plain = calloc(bytes, 1);
  CHECK(holds(plain, 0, bytes));
  memset(plain, -mark, bytes);
#ifdef __AMDGPU__
  char *aligned = aligned_alloc(alignment, bytes);
  CHECK(aligned && address(aligned) % alignment == 0);
  memset(aligned, 0, bytes);
  plain = realloc(plain, 50 * bytes);
  free(aligned);
#endif
  CHECK(holds(block, mark, bytes) && holds(plain, (char)-mark, bytes));
  free(plain), omp_free(ticket, counted);
  CHECK(!omp_realloc(block, 0, omp_null_allocator, omp_null_allocator));
}
#pragma omp end declare target

int main(int count, char **arguments) {
  enum { TEAMS = 2, THREADS = 70 };
  require_device();
  omp_allocator_handle_t counted;
#pragma omp target map(from : counted)
  {
    traits();
    counted = MAKE(omp_default_mem_space, {omp_atk_pool_size, TEAMS * THREADS},
                   {omp_atk_fallback, omp_atv_null_fb});
  }

#pragma omp target teams num_teams(TEAMS) thread_limit(192)
  {
    // Only one thread may run this.
    EQUAL(omp_get_default_allocator(), omp_default_mem_alloc);
    omp_set_default_allocator(omp_pteam_mem_alloc);
    int *cells = omp_alloc(THREADS * sizeof(int), omp_null_allocator);
    CHECK(IS_SHARED(cells));
#pragma omp parallel num_threads(THREADS)
    {
      int thread = omp_get_thread_num();
      EQUAL(omp_get_num_threads(), THREADS);
      cells[thread] = thread;
      if (thread % 2)
        omp_set_default_allocator(counted);
#pragma omp parallel
      omp_set_default_allocator(omp_high_bw_mem_alloc);
      churn(thread + omp_get_team_num(), counted);
      EQUAL(omp_get_default_allocator(), thread % 2 ? counted : omp_pteam_mem_alloc);
    }
#pragma omp parallel num_threads(THREADS)
    EQUAL(omp_get_default_allocator(), omp_pteam_mem_alloc);
    for (int thread = 0; thread < THREADS; thread++)
      EQUAL(cells[thread], thread);
    omp_free(cells, omp_pteam_mem_alloc);
  }

#pragma omp target
  {
    void *all = omp_alloc(TEAMS * THREADS, counted);
    CHECK(all && !omp_alloc(1, counted));
    omp_free(all, counted), omp_destroy_allocator(counted);
    (void)count;
#ifdef __AMDGPU__
    // With an argument, as it is slow: every granule of the heap has come back.
    if (count > 1) {
      void *heap = malloc((256 << 20) - 16);
      CHECK(address(heap) && !address(malloc(1)));
      free(heap);
    }
#endif
  }
  return verdict();
}
