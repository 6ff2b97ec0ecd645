// A cancelled region, loop or list of sections is left at the next cancellation point, no barrier
// or reduction waits for those who have left, and the next construct starts afresh.
#include "check.h"
enum { THREADS = 70, FOR_EVER = 1 << 30 };

#pragma omp begin declare target
int passed;

static void count(void) {
#pragma omp atomic
  passed++;
}

static void constructs(void) {
  static int sum;
  CHECK(omp_get_cancellation());
#pragma omp for schedule(dynamic) reduction(+ : sum)
  for (int i = 0; i < FOR_EVER; i++) {
#pragma omp cancel for if (i == 99)
#pragma omp cancellation point for
    sum++;
  }
#pragma omp single
  sum = 0;
#pragma omp for schedule(dynamic) reduction(+ : sum)
  for (int i = 0; i < 100; i++) {
#pragma omp cancel for if (i < 0)
    sum += i;
  }
  EQUAL(sum, 4950);
#pragma omp sections
  {
    {
#pragma omp cancel sections
      CHECK(!"a cancelled section went on");
    }
#pragma omp section
    {
#pragma omp cancellation point sections
    }
  }
  count();
}

// clang miscompiles a reduction that is in the text of a region with `cancel parallel`.
static void add_up(int *sum) {
#pragma omp for reduction(+ : sum[0]) schedule(guided)
  for (int i = 0; i < 100; i++)
    sum[0] += i;
}

// The other threads meet barriers, a loop and a reduction, with or without the one that cancels.
static void region(int canceller) {
  int sum = 0;
#pragma omp parallel num_threads(THREADS)
  {
    EQUAL(omp_get_num_threads(), THREADS);
#pragma omp cancel parallel if (omp_get_thread_num() == canceller)
#pragma omp barrier
    add_up(&sum);
#pragma omp cancellation point parallel
    count();
  }
  if (canceller < 0)
    EQUAL(sum, 4950);
}
#pragma omp end declare target

int main(void) {
  require_device();
#pragma omp target parallel num_threads(THREADS)
  constructs();
#pragma omp target teams num_teams(1) thread_limit(192)
  {
    STAY_GENERIC();
    region(0);
    region(-1);
    region(65);
#pragma omp parallel num_threads(THREADS)
    constructs();
  }
#pragma omp target parallel num_threads(THREADS)
  {
#pragma omp cancel parallel if (omp_get_thread_num() % 2)
#pragma omp barrier
#pragma omp cancellation point parallel
    count();
  }
#pragma omp target update from(passed)
  EQUAL(passed, 3 * THREADS);
  return verdict();
}
