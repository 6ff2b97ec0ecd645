// A parallel region inside a team's sequential code.
#include "construct.h"
int main(int argc, char **argv) {
  int repeats = repeats_from(argc, argv), marks[THREADS] = {0};
#pragma omp target teams num_teams(1) thread_limit(THREADS) map(marks)
  for (int round = 1; round <= repeats; round++) {
#pragma omp parallel firstprivate(round)
    mark(&marks[omp_get_thread_num()], round);
  }
  return all_marked(marks, repeats);
}
