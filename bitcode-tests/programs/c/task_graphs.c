// Seeded random task graphs give the serial result, when they are recorded and when replayed.
// An argument gives the number of seeds.
#include "check.h"
#include <lanework.h>
enum { TEAMS = 2, CELLS = 12, TASKS = 30, PASSES = 3 };

#pragma omp begin declare target
unsigned cells[TEAMS][CELLS];
int recordings[TEAMS];

static unsigned draw(unsigned *seed) { return (*seed = *seed * 1664525 + 1013904223) >> 16; }

// Without `deferred`, the tasks run in program order and no dependence matters.
static void region(unsigned *cell, unsigned seed, int deferred) {
  for (unsigned i = 0; i < TASKS; i++) {
    unsigned *to = &cell[draw(&seed) % CELLS], *a = &cell[draw(&seed) % CELLS];
    unsigned *b = &cell[draw(&seed) % CELLS], kind = draw(&seed) % 16;
    if (!deferred) {
      *to = kind < 4 ? *to + *a * (a != to) : *to * 3 + (*a ^ *b) + i + 1;
    } else if (kind < 4) {
#pragma omp task depend(mutexinoutset : *to) depend(in : *a) priority(kind)
      *to += *a * (a != to);
    } else if (kind == 4) {
#pragma omp task depend(inout : omp_all_memory)
      *to = *to * 3 + (*a ^ *b) + ++i;
    } else {
#pragma omp task depend(inout : *to) depend(in : *a, *b) if (kind != 5)
      {
#pragma omp task
        *to = *to * 3 + (*a ^ *b);
#pragma omp taskwait
        *to += ++i;
      }
    }
  }
  if (deferred) {
#pragma omp taskwait
  }
#pragma omp taskloop num_tasks(3) if (deferred)
  for (int i = 0; i < CELLS; i++)
    cell[i] += i;
}
#pragma omp end declare target

// Returns the number of cells that differ from the serial result.
static int check(unsigned seed, int threads) {
  unsigned expected[TEAMS][CELLS] = {{0}};
  for (int team = 0; team < TEAMS; team++)
    for (int pass = 0; pass < 2 * PASSES; pass++)
      region(expected[team], seed + team + pass / PASSES, 0);
#pragma omp target teams num_teams(TEAMS) thread_limit(192)
  {
    int team = omp_get_team_num();
    recordings[team] = 0;
    for (int i = 0; i < CELLS; i++)
      cells[team][i] = 0;
    for (int pass = 0; pass < 2 * PASSES; pass++) {
      if (pass == PASSES)
        lanework_reset_taskgraph(7);
#pragma omp parallel num_threads(on_device(threads))
#pragma omp masked filter(pass % threads)
      LANEWORK_TASKGRAPH(7) {
        recordings[team]++;
        region(cells[team], seed + team + pass / PASSES, 1);
      }
    }
    EQUAL(recordings[team], 2);
  }
#pragma omp target update from(cells)
  int wrong = 0;
  for (int i = 0; i < TEAMS * CELLS; i++)
    wrong += cells[i / CELLS][i % CELLS] != expected[i / CELLS][i % CELLS];
  return wrong;
}

int main(int argc, char **argv) {
  require_device();
  for (int seed = 0; seed < (argc > 1 ? atoi(argv[1]) : 2); seed++)
    EQUAL(check(seed * 100, seed % 2 ? 1 + seed / 2 * 13 % 128 : 65), 0);
  return verdict();
}
