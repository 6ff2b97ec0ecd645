// The thread, team and device queries, outside and inside a region, in SPMD and generic kernels.
#include "check.h"
enum { TEAMS = 5, THREADS = 70 };

#pragma omp begin declare target
static void check_initial(void) {
  CHECK(omp_get_level() == 0 && omp_get_active_level() == 0 && !omp_in_parallel());
  CHECK(omp_get_thread_num() == 0 && omp_get_num_threads() == 1);
  CHECK(omp_get_team_size(0) == 1 && omp_get_team_size(1) == -1);
}
#pragma omp end declare target

int main(void) {
  require_device();
  int devices = omp_get_num_devices(), device = omp_get_default_device(), size = 0;
#pragma omp target map(size)
  {
    STAY_GENERIC();
    check_initial();
    CHECK(omp_get_num_teams() == 1 && omp_get_team_num() == 0);
    CHECK(omp_get_num_devices() == devices && omp_get_device_num() == device);
    EQUAL(omp_get_initial_device(), devices);
    EQUAL(omp_get_supported_active_levels(), 1);
    double start = omp_get_wtime();
    int bound = omp_get_max_threads();
#pragma omp parallel reduction(+ : size)
    size++;
    CHECK(size > 1 && size == bound && size <= omp_get_thread_limit());
    CHECK(size <= omp_get_num_procs());
    check_initial();
    CHECK(omp_get_wtick() > 0 && omp_get_wtick() < 1e-3);
    CHECK(omp_get_wtime() >= start && omp_get_wtime() < start + 100);
  }

  int seen[TEAMS][THREADS] = {};
#pragma omp target teams num_teams(TEAMS) thread_limit(THREADS) map(seen)
#pragma omp parallel
  seen[omp_get_team_num()][omp_get_thread_num()] += omp_get_num_teams() * omp_get_num_threads();
  for (int k = 0; k < TEAMS * THREADS; k++)
    EQUAL(seen[k / THREADS][k % THREADS], TEAMS * THREADS);

  // In an SPMD kernel every thread evaluates the clauses, and must do so as the initial thread.
#pragma omp target map(size) thread_limit(THREADS)
#pragma omp parallel if (!omp_in_parallel())                                                       \
    num_threads(40 + omp_get_num_threads() + omp_get_level() + omp_get_thread_num())
#pragma omp masked filter(40)
  size = omp_get_num_threads();
  EQUAL(size, 41);
  return verdict();
}
