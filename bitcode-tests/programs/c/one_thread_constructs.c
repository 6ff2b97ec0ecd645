// Each section, and each single or masked block, runs once in a team; and flush orders memory.
#include "check.h"
enum { THREADS = 70, TEAMS = 2 };

#pragma omp begin declare target
// Orphaned, so that it also runs outside any region and in a nested one.
static void constructs(int *count, int size) {
  int me = omp_get_thread_num();
  EQUAL(omp_get_num_threads(), size);
#pragma omp single
  count[0]++;
  EQUAL(count[0], 1);
#pragma omp masked
  count[1] += 1 + me;
#pragma omp masked filter(size - 1)
  count[2] += 2 + me - size;
#pragma omp masked filter(size)
  count[0] = -1;
#pragma omp master
  count[3] += 1 + me;
#pragma omp sections
  {
    count[4]++;
#pragma omp section
    count[5]++;
#pragma omp section
    count[6]++;
  }
  for (int k = 0; k < 7; k++)
    EQUAL(count[k], 1);
}
#pragma omp end declare target

static void check_flush(void) {
  int data = 0, ready = 0, seen = 0;
  // Threads 0 and 64 are in different warps, so one may wait for the other.
#pragma omp target parallel num_threads(THREADS) map(data, ready, seen)
  if (omp_get_thread_num() == 64) {
    data = 42;
#pragma omp flush
#pragma omp atomic write
    ready = 1;
  } else if (omp_get_thread_num() == 0) {
    for (int done = 0; !done;) {
#pragma omp atomic read
      done = ready;
    }
#pragma omp flush
    seen = data;
  }
  EQUAL(seen, 42);
}

int main(void) {
  require_device();
  static int counts[TEAMS][3 + THREADS][7];
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(to : counts)
#pragma omp parallel
  constructs(counts[omp_get_team_num()][0], THREADS);

  int threads = THREADS;
#pragma omp target teams num_teams(TEAMS) thread_limit(threads) map(to : counts)
  {
    int(*own)[7] = counts[omp_get_team_num()];
    STAY_GENERIC();
    constructs(own[0], 1);
#pragma omp parallel num_threads(THREADS)
    {
      constructs(own[1], THREADS);
      int me = omp_get_thread_num();
#pragma omp parallel
      constructs(own[3 + me], 1);
    }
#pragma omp parallel num_threads(2)
    constructs(own[2], 2);
  }

  int last = 0;
#pragma omp target map(last)
#pragma omp parallel sections num_threads(2) lastprivate(last)
  {
    last = 1;
#pragma omp section
    last = 2;
#pragma omp section
    last = 10 * omp_get_num_threads() + 3;
  }
  EQUAL(last, 23);

  check_flush();
  return verdict();
}
