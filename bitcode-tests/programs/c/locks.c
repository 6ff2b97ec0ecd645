// Simple and nestable locks exclude threads of all teams, whichever lanes ask.
#include "check.h"
enum { TEAMS = 2, LOCKS = 3 };

#pragma omp begin declare target
omp_lock_t locks[LOCKS];
omp_nest_lock_t nest;
int counts[LOCKS], nested, threads;

static void contend(void) {
  int me = omp_get_thread_num();
#pragma omp atomic
  threads++;
  for (int k = 0; k < LOCKS; k++) {
    int which = (me + k) % LOCKS;
    if (me % 2)
      omp_set_lock(&locks[which]);
    else
      while (!omp_test_lock(&locks[which]))
        ;
    counts[which]++;
    omp_unset_lock(&locks[which]);
  }

  omp_set_nest_lock(&nest);
  omp_set_nest_lock(&nest);
  EQUAL(omp_test_nest_lock(&nest), 3);
  // The task of a nested region is another, though its thread is the same.
#pragma omp parallel
  EQUAL(omp_test_nest_lock(&nest), 0);
  omp_unset_nest_lock(&nest);
  omp_unset_nest_lock(&nest);
  nested++;
  omp_unset_nest_lock(&nest);
}
#pragma omp end declare target

int main(void) {
  require_device();
#pragma omp target
  {
    for (int k = 0; k < LOCKS; k++)
      omp_init_lock_with_hint(&locks[k], omp_sync_hint_contended);
    omp_init_nest_lock(&nest);
  }

  long sum = 0;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(200)                \
    schedule(dynamic) reduction(+ : sum)
  for (int i = 0; i < 50; i++) {
    omp_lock_t own;
    omp_init_lock(&own);
    sum += i * omp_test_lock(&own) + omp_test_lock(&own);
    omp_unset_lock(&own);
    omp_destroy_lock(&own);
    contend();
  }
  EQUAL(sum, 50 * 49 / 2);

#pragma omp target teams num_teams(TEAMS) thread_limit(256)
  {
    STAY_GENERIC();
    int size = 0;
#pragma omp parallel num_threads(35) reduction(+ : size)
    {
      contend();
      size++;
    }
    CHECK(size >= 3);
  }

#pragma omp target update from(counts, nested, threads)
  CHECK(threads >= 50 + 3 * TEAMS);
  EQUAL(nested, threads);
  for (int k = 0; k < LOCKS; k++)
    EQUAL(counts[k], threads);

#ifdef __OPTIMIZE__
  int size = 0;
#pragma omp target parallel num_threads(128) reduction(+ : size)
  size++;
  EQUAL(size, 128);
#endif
  return verdict();
}
