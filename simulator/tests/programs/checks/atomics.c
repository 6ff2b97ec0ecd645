// Atomic loads and stores that AMD's code spells like plain ones.
#include "../cases.h"

CASE(writes_of_many_values) {
  int last = -1;
#pragma omp target teams distribute parallel for num_teams(4) map(last)
  for (int i = 0; i < 1024; i++) {
#pragma omp atomic write
    last = i;
    if (bug && i == 700)
      last = -i; // BUG writes_of_many_values: data race; `last`
  }
  return last >= 0;
}

CASE(read_of_shared_memory) {
  int out[THREADS];
#pragma omp target parallel num_threads(THREADS) map(from : out)
  {
    SHARED(cell, 1);
    int id = omp_get_thread_num(), seen;
    if (id == 0)
      cell[0] = 1;
#pragma omp barrier
    if (id == 64) {
#pragma omp atomic write
      cell[0] = 2;
    }
    // The warps that read plainly make no atomic read, which on AMD could order or hide theirs.
    if (bug && id < 64) {
      out[id] = cell[0]; // BUG read_of_shared_memory: data race; shared memory
      __asm__ volatile("" ::: "memory");
    } else {
#pragma omp atomic read
      seen = cell[0];
      out[id] = seen;
    }
  }
  return out[0] == 1 || out[0] == 2;
}

CASE(lock_given_back_by_a_store) {
  int lock = 0, count = 0;
#pragma omp target teams num_teams(8) map(lock, count)
  {
    while (__atomic_exchange_n(&lock, 1, __ATOMIC_ACQUIRE))
      ;
    count++;
    __atomic_store_n(&lock, 0, __ATOMIC_RELEASE);
    if (bug)
      count++; // BUG lock_given_back_by_a_store: data race; `count`
  }
  return count == 8;
}

// The update starts with a plain load, and the read of the tile comes between that and the swap.
CASE(sum_of_tiles) {
  float total[32] = {0};
#pragma omp target teams num_teams(4) thread_limit(THREADS) map(total)
  {
    float tile[32];
#pragma omp parallel
    {
      int id = omp_get_thread_num();
      if (id < 32)
        tile[31 - id] = 1;
#pragma omp barrier
      for (int k = id; k < 32; k += omp_get_num_threads()) {
#pragma omp atomic
        total[k] += tile[k];
      }
      if (bug && id == 0)
        total[5] = 0; // BUG sum_of_tiles: data race; `total`
    }
  }
  return total[0] == 4 && total[31] == 4;
}
