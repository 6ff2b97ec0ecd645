// Functions to stop at. The argument "spin" or "trap" makes the kernel end in a report.
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { TEAMS = 2, THREADS = 128 };

#pragma omp begin declare target
__attribute__((noinline)) void mark(int *cell) { ++*cell; }
__attribute__((noinline)) void even(int *cell) { *cell += 2; }
__attribute__((noinline)) void odd(int *cell) { *cell += 4; }
__attribute__((noinline)) void unreached(int *cell) { *cell = -1; }
__attribute__((always_inline)) static inline int inlined(int number) { return number % 2; }
void (*by_parity[2])(int *) = {even, odd};
#pragma omp end declare target

int main(int argc, char **argv) {
  int cells[TEAMS][THREADS] = {0}, tickets[TEAMS][THREADS], next = 0, flag = 0;
  int spins = argc > 1 && !strcmp(argv[1], "spin"), traps = argc > 1 && !strcmp(argv[1], "trap");
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(cells, next) map(from : tickets)
#pragma omp parallel num_threads(THREADS)
  {
    int team = omp_get_team_num(), thread = omp_get_thread_num(), *cell = &cells[team][thread];
    if (team == 1 && thread >= 70 && thread < 73)
      mark(cell);
    by_parity[inlined(thread)](cell);
    if (*cell == 0)
      unreached(cell);
    if (traps && team == 1 && thread == 5)
      __builtin_abort();
#pragma omp barrier
    tickets[team][thread] = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED);
  }
  if (spins) {
#pragma omp target map(flag)
    while (!__atomic_load_n(&flag, __ATOMIC_RELAXED))
      ;
  }
  for (int i = 0; i < THREADS; i += 32)
    printf("%d %d ", tickets[0][i], tickets[1][i]);
  return 0;
}
