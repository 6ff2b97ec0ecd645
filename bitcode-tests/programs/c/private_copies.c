// A private copy is a variable of its own, also where clang would use the original or one global.
#include "check.h"

#pragma omp begin declare target
__attribute__((noinline)) static int read_from(const int *place) { return *place; }
#pragma omp end declare target

// Each original's address is taken.
static void without_new_threads(void) {
#pragma omp target
  {
    int bins[4] = {1, 1, 1, 1}, last = 0;
#pragma omp simd reduction(+ : bins) lastprivate(last)
    for (int k = 0; k < 4; k++)
      bins[k]++, last = k;
    EQUAL(read_from(bins + 3) + read_from(&last), 2 + 3);
  }
#pragma omp target teams num_teams(2)
  {
    int kept = 7, i;
#pragma omp distribute private(kept)
    for (i = 0; i < 4; i++) {
      kept = i;
#pragma omp parallel num_threads(5)
      EQUAL(read_from(&kept), i);
    }
    EQUAL(read_from(&kept), 7);
  }
#pragma omp target parallel num_threads(40)
  {
    int own = omp_get_thread_num();
#pragma omp for private(own)
    for (int k = 0; k < 80; k++)
      own = k;
#pragma omp single private(own)
    own = -1;
    EQUAL(read_from(&own), omp_get_thread_num());
  }
}

static void with_allocators(void) {
  int tile[16], sums[64] = {};
#pragma omp target teams distribute parallel for num_teams(2) private(tile) map(sums)             \
    uses_allocators(omp_low_lat_mem_alloc) allocate(omp_low_lat_mem_alloc : tile)
  for (int k = 0; k < 64; k++) {
    int own[16];
#pragma omp allocate(own) allocator(omp_low_lat_mem_alloc) align(64)
    CHECK((unsigned long)own % 64 == 0);
    for (int i = 0; i < 16; i++)
      tile[i] = own[i] = k;
    for (int i = 0; i < 16; i++)
      sums[k] += read_from(tile + i) + read_from(own + i);
  }
  for (int k = 0; k < 64; k++)
    EQUAL(sums[k], 32 * k);
}

static void beside_a_default(void) {
  int mapped = 5, copied = 30, unmapped = 100, result = 0;
#pragma omp target map(mapped, copied, result)
  {
#pragma omp parallel default(firstprivate) shared(mapped, result) num_threads(2)
#pragma omp single
    result = mapped + copied++ + unmapped;
  }
  EQUAL(result, 135);
  EQUAL(copied, 30);

  // The regions around such a construct still share what they do not list.
  int count = 0;
#pragma omp target parallel num_threads(8) map(count)
  {
    int own = 0, *place = NULL;
#pragma omp parallel
    {
#pragma omp parallel default(private) shared(own, count, place)
      own += !place;
      own += 10;
      place = &count;
    }
#pragma omp atomic
    *place += own;
  }
  EQUAL(count, 88);
}

// On a combined construct these clauses imply a map.
static void last_values(void) {
  int last = 0, stepped = 1, across = 0, later = 0, i;
#pragma omp target parallel for lastprivate(last) linear(stepped : 2)
  for (int k = 0; k < 100; k++)
    last = k, stepped += 2;
#pragma omp target teams distribute parallel for num_teams(3) lastprivate(across, i)
  for (i = 0; i < 500; i++)
    across = 2 * i;
#pragma omp target simd lastprivate(later) nowait
  for (int k = 0; k < 9; k++)
    later = k;
#pragma omp taskwait
  EQUAL(last, 99);
  EQUAL(stepped, 201);
  EQUAL(across, 998);
  EQUAL(i, 500);
  EQUAL(later, 8);
}

static void last_values_of_a_triangle(int size) {
  int i = 0, k = 0, inner = 0, across = 0, visits = 0;
#pragma omp target parallel for collapse(2) lastprivate(k, i) reduction(+ : visits)
  for (i = 0; i < 4; i++)
    for (k = i; k < size; k += 2)
      visits++;
#pragma omp target teams distribute parallel for simd collapse(2) lastprivate(across)
  for (int row = 0; row < size; row++)
    for (across = 0; across <= row; across++)
      ;
#pragma omp target map(inner)
#pragma omp simd collapse(2)
  for (int row = 0; row < 5; row++)
    for (inner = size; inner > row; inner--)
      ;
  EQUAL(i, 4);
  EQUAL(k, 13);
  EQUAL(visits, 22);
  EQUAL(across, 12);
  EQUAL(inner, 4);
}

int main(void) {
  require_device();
  without_new_threads();
  with_allocators();
  beside_a_default();
  last_values();
  last_values_of_a_triangle(12);
  return verdict();
}
