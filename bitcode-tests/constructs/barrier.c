// A barrier of the whole team.
#include "construct.h"
int main(int argc, char **argv) {
  int repeats = repeats_from(argc, argv), marks[THREADS] = {0};
#pragma omp target parallel thread_limit(THREADS) map(marks)
  {
    int me = omp_get_thread_num();
    for (int round = 1; round <= repeats; round++) {
      mark(&marks[(me + round) % (unsigned)THREADS], round);
#pragma omp barrier
    }
  }
  return all_marked(marks, repeats);
}
