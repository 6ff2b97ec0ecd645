// Accesses by the lanes of one warp that nothing orders.
#include "../cases.h"
#include <lanework.h>

// No more than one warp on any GPU.
enum { LANES = 32 };

// The lanes of a cell all read 0 and all store 1.
CASE(scatter_add) {
  int cell[LANES / 4] = {0}, owner[LANES];
  for (int i = 0; i < LANES; i++)
    owner[i] = i / 4;
#pragma omp target parallel for num_threads(LANES) map(cell) map(to : owner)
  for (int i = 0; i < LANES; i++) {
    if (bug) {
      cell[owner[i]] += 1; // BUG scatter_add: data race; `cell`; another thread of its warp
    } else {
#pragma omp atomic
      cell[owner[i]] += 1;
    }
  }
  return cell[0] == 4 && cell[LANES / 4 - 1] == 4;
}

// Lanes may all store the same value.
CASE(one_store) {
  int out[2];
#pragma omp target parallel num_threads(LANES) map(from : out)
  {
    int id = omp_get_thread_num();
    out[id % 2] = bug && id == 5 ? 9 : id % 2; // BUG one_store: data race; thread 5; thread 1
  }
  return out[0] == 0 && out[1] == 1;
}

// On AMD this is no instruction, and so needs a place that only its callers pass.
OPAQUE static void meet(void) { lanework_sync_lanes((1ull << LANES) - 1); }

OPAQUE static int get(int *from) {
  return *from; // BUG read_of_neighbour: data race; by team 0, thread 1
}

CASE(read_of_neighbour) {
  int cells[LANES], out[LANES];
#pragma omp target parallel num_threads(LANES) map(from : cells, out)
  {
    int id = omp_get_thread_num();
    cells[id] = id;
    if (!bug)
      meet();
    out[id] = get(&cells[id ^ 1]);
  }
  return out[0] == 1 && out[LANES - 1] == LANES - 2;
}

CASE(shift_in_place) {
  int cells[LANES + 1];
  for (int i = 0; i <= LANES; i++)
    cells[i] = i;
#pragma omp target parallel num_threads(LANES) thread_limit(LANES) map(cells)
  {
    int id = omp_get_thread_num(), next = cells[id + 1];
    if (!bug) {
#pragma omp barrier
    }
    cells[id] = next; // BUG shift_in_place: data race; thread 1; read by team 0, thread 0
  }
  return cells[0] == 1 && cells[LANES - 1] == LANES;
}

CASE(one_counter) {
  int count = 0;
#pragma omp target parallel num_threads(LANES) thread_limit(LANES) map(count)
  if (bug || omp_get_thread_num() == 3)
    count++; // BUG one_counter: data race; `count`
  return count == 1;
}

// The compiler may read the counts before the loop over the sections, in each lane.
CASE(sections) {
  int ran[3] = {0};
#pragma omp target parallel num_threads(LANES) map(ran)
#pragma omp sections
  {
#pragma omp section
    ran[0]++;
#pragma omp section
    ran[1]++;
#pragma omp section
    ran[bug ? 1 : 2] += 2; // BUG sections: data race; `ran`
  }
  return ran[0] == 1 && ran[1] == 1 && ran[2] == 2;
}

// On AMD each lane makes one wide load, which overlaps its neighbours'.
CASE(stencil_in_place) {
  int cells[2][LANES + 2];
  for (int i = 0; i < LANES + 2; i++)
    cells[0][i] = cells[1][i] = i * i;
#pragma omp target parallel num_threads(LANES) map(cells)
  {
    int id = omp_get_thread_num(), *near = &cells[0][id];
    cells[!bug][id + 1] = near[0] + 2 * near[1] + 4 * near[2]; // BUG stencil_in_place: data race
  }
  return cells[1][1] == 18 && cells[1][LANES] == 961 + 2 * 1024 + 4 * 1089;
}
