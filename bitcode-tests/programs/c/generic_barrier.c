// Sequential code between parallel regions runs once per team; each region runs on
// exactly the threads it reports; and a barrier waits for those threads only and
// publishes their writes, for any thread_limit, also one below the warp size.
#include "check.h"
enum { TEAMS = 3, MAX = 100, STEPS = 5 };

// Passes values round a ring; returns how many things were wrong.
__attribute__((noinline)) static int ring(int ask, int *slot) {
  int wrong = 0, ran = 0, size = 0;
#pragma omp parallel num_threads(ask)
  {
    int me = omp_get_thread_num(), n = omp_get_num_threads(), v = me;
    for (int s = 0; s < STEPS && n <= MAX; s++) {
      slot[me] = v;
#pragma omp barrier
      v = slot[(me + 1) % n];
#pragma omp barrier
    }
    if (me == 0) size = n;
#pragma omp atomic
    ran++;
#pragma omp atomic
    wrong += v != (me + STEPS) % n;
  }
  return wrong + (ran != size) + (size != ask);
}
#pragma omp declare target(ring)

int main(void) {
  require_device();
  const int limits[] = {1, 4, 33, 64, MAX};
  for (int k = 0; k < 5; k++) {
    int limit = limits[k], teams = 0, slots[TEAMS][MAX];
    int wrong[TEAMS] = {0}, serial[TEAMS] = {0};
#pragma omp target teams num_teams(TEAMS) thread_limit(limit) map(alloc : slots) \
    map(tofrom : teams, wrong, serial)
    {
      int t = omp_get_team_num();
      if (t == 0) teams = omp_get_num_teams();
      for (int part = 1; part <= 3; part++) {
        wrong[t] += ring((limit + part - 1) / part, slots[t]);
        serial[t] += part;
      }
    }
    EQUAL(teams, TEAMS);
    for (int t = 0; t < TEAMS; t++)
      if (wrong[t] != 0 || serial[t] != 6) {
        printf("limit %d, team %d: got %d %d, expected 0 6\n", limit, t, wrong[t], serial[t]);
        return 1;
      }
  }
  return verdict();
}
