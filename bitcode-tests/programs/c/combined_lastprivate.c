// The value of the last iteration leaves a combined loop, whichever thread of its team ran it.
#include "check.h"
enum { THREADS = 48 };

#define BODY last = 1000 * omp_get_num_threads() + i, (void)(REDUCES && sum++)
#define LOOP(clauses)                                                                              \
  for (int trips = 1; trips < 400; trips += 57) {                                                  \
    long last = -1, sum = 0;                                                                       \
    _Pragma(#clauses) for (int i = 0; i < trips; i++) BODY;                                        \
    EQUAL(sum, REDUCES * trips);                                                                   \
    EQUAL(last, 1000 * THREADS + trips - 1);                                                       \
  }
#define EXPANDED(clauses) LOOP(clauses)
#define COMBINED(clauses)                                                                          \
  EXPANDED(omp target teams distribute parallel for num_teams(3) thread_limit(THREADS)             \
               lastprivate(last) map(last) clauses)

int main(void) {
  require_device();
#define REDUCES 0
  COMBINED()
  COMBINED(schedule(static))
  COMBINED(dist_schedule(static))
  COMBINED(dist_schedule(static, 100))
  COMBINED(schedule(dynamic, 5))
  COMBINED(dist_schedule(static) schedule(guided))
  // With a reduction, each team gets one long chunk.
#undef REDUCES
#define REDUCES 1
  COMBINED(reduction(+ : sum))
  COMBINED(reduction(+ : sum) schedule(static))
  COMBINED(reduction(+ : sum) dist_schedule(static, 100) schedule(static))

  // A chunk size that the user gives is kept, even if it is the one that clang would choose.
  int wrong = 0;
#pragma omp target teams num_teams(3) thread_limit(THREADS) reduction(+ : wrong)
#pragma omp distribute parallel for reduction(+ : wrong) dist_schedule(static, omp_get_num_procs())
  for (int i = 0; i < 999; i++)
    wrong += omp_get_team_num() != i / THREADS % 3;
  EQUAL(wrong, 0);
  return verdict();
}
