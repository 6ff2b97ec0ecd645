// The value of the last iteration leaves a combined loop, whichever thread of its team ran it.
#include "check.h"
enum { THREADS = 48 };

#define LOOP(clauses)                                                                              \
  for (int trips = 1; trips < 400; trips += 57) {                                                  \
    long last = -1;                                                                                \
    _Pragma(#clauses) for (int i = 0; i < trips; i++) last = 1000 * omp_get_num_threads() + i;     \
    EQUAL(last, 1000 * THREADS + trips - 1);                                                       \
  }
#define EXPANDED(clauses) LOOP(clauses)
#define COMBINED(clauses)                                                                          \
  EXPANDED(omp target teams distribute parallel for num_teams(3) thread_limit(THREADS)             \
               lastprivate(last) map(last) clauses)

int main(void) {
  require_device();
  COMBINED()
  COMBINED(schedule(static))
  COMBINED(dist_schedule(static))
  COMBINED(dist_schedule(static, 100))
  return verdict();
}
