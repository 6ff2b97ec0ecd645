// What each thread has to itself: control variables, `threadprivate` variables, the privates of
// `scope`, and those that `copyprivate` assigns.
#include "check.h"
enum { THREADS = 70 };

#pragma omp begin declare target
struct Large {
  char tag;
  alignas(32) int values[300];
};

static void broadcast() {
  Large large;
  short small = -1;
#pragma omp single copyprivate(large, small)
  {
    large.tag = 'x';
    for (int k = 0; k < 300; k++)
      large.values[k] = k + omp_get_team_num();
    small = 7;
  }
  EQUAL(large.tag + small + large.values[299], 'x' + 7 + 299 + omp_get_team_num());
}

static void check_schedule(unsigned kind, int chunk) {
  omp_sched_t got_kind;
  int got_chunk;
  omp_get_schedule(&got_kind, &got_chunk);
  EQUAL((unsigned)got_kind, kind);
  EQUAL(got_chunk, chunk);
}

static void settings() {
  check_schedule(omp_sched_static, 1);
  omp_set_num_threads(THREADS);
  omp_set_schedule(omp_sched_t(omp_sched_static | omp_sched_monotonic), 3);
  omp_set_default_device(-1);
#pragma omp parallel
  {
    int me = omp_get_thread_num();
    EQUAL(omp_get_num_threads(), THREADS);
    EQUAL(omp_get_default_device(), -1);
#pragma omp for schedule(runtime)
    for (int i = 0; i < 500; i++)
      EQUAL(me, i / 3 % THREADS);
    omp_set_dynamic(me % 2);
    omp_set_schedule(omp_sched_dynamic, me);
#pragma omp parallel
    {
      check_schedule(omp_sched_dynamic, me ? me : 1);
      omp_set_dynamic(0);
      char line[16];
      EQUAL(omp_capture_affinity(line, 8, "%L:%0.3{ancestor_tnum}/%N....."), 12);
      EQUAL(line[0] * 100 + line[3] * 10 + line[4], '2' * 100 + '0' * 11 + me);
      EQUAL(line[7], 0);
    }
    EQUAL(omp_get_dynamic(), me % 2);
  }
  check_schedule(omp_sched_static | omp_sched_monotonic, 3);
  omp_set_max_active_levels(0);
#pragma omp parallel num_threads(2)
  EQUAL(omp_get_num_threads() + omp_in_parallel(), 1);
  omp_set_nested(1);
  EQUAL(omp_get_max_active_levels(), 1);
}
#pragma omp end declare target

// clang lets only functions that are on the device implicitly use such a variable.
#pragma omp begin declare target
int counter = 5;
#pragma omp end declare target
#pragma omp threadprivate(counter)

static void own_counters() {
  counter++;
#pragma omp parallel
  counter += omp_get_thread_num() + 10;
#pragma omp parallel
  {
    int me = omp_get_thread_num();
    EQUAL(counter, me ? me + 15 : 16);
    broadcast();
  }
  EQUAL(counter, 16);
}

int main() {
  require_device();
#pragma omp target teams num_teams(2) thread_limit(192)
  {
    STAY_GENERIC();
    settings();
    own_counters();
  }
  // A flush straight after a barrier publishes what the whole team wrote.
  int written[2][THREADS], teams_done = 0;
#pragma omp target teams num_teams(2) thread_limit(THREADS) map(alloc : written) map(teams_done)
#pragma omp parallel
  {
    int team = omp_get_team_num(), last = omp_get_num_threads() - 1, earlier;
    written[team][omp_get_thread_num()] = 1;
#pragma omp barrier
#pragma omp masked
    {
#pragma omp flush
#pragma omp atomic capture
      earlier = teams_done++;
#pragma omp flush
      if (earlier)
        EQUAL(written[!team][last], 1);
    }
  }
  int sum = 0;
#pragma omp target teams num_teams(17) thread_limit(33)
#pragma omp parallel
  broadcast();
#pragma omp target parallel num_threads(THREADS) map(sum)
  {
    int own = -1;
#pragma omp scope private(own) reduction(+ : sum)
    sum += own = 2;
    EQUAL(own + sum, 2 * THREADS - 1);
  }
  return verdict();
}
