// `critical` lets one thread in at a time, of all teams, under each name and with any hint. That
// holds when only some lanes ask, in a nested region, and inside another `critical`.
#include "check.h"
enum { TEAMS = 2, THREADS = 70 };

#pragma omp begin declare target
int unnamed, named, hinted;

static void add(int amount) {
#pragma omp critical
  unnamed += amount;
}

static void contend(void) {
  EQUAL(omp_get_num_threads(), THREADS);
  add(1);
  if (omp_get_thread_num() % 7 == 6) {
#pragma omp parallel
#pragma omp critical(outer)
    {
      named++;
#pragma omp critical(inner) hint(omp_sync_hint_contended)
      hinted += 2;
    }
  }
}
#pragma omp end declare target

int main(void) {
  require_device();
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS)
#pragma omp parallel
  contend();
#pragma omp target teams num_teams(TEAMS) thread_limit(192)
  {
    STAY_GENERIC();
    add(1000);
#pragma omp parallel num_threads(THREADS)
    contend();
  }
  int last = -1;
#pragma omp target parallel for num_threads(THREADS) lastprivate(conditional : last) map(last)
  for (int i = 0; i < 100; i++)
    if (i % 9 == 4)
      last = i;
#pragma omp target update from(unnamed, named, hinted)
  EQUAL(unnamed, TEAMS * (2 * THREADS + 1000));
  EQUAL(named, 2 * TEAMS * THREADS / 7);
  EQUAL(hinted, 2 * named);
  EQUAL(last, 94);
  return verdict();
}
