// Valid programs for which clang's code alone is wrong, and which the runtime makes right.
#include "check.h"
enum { THREADS = 96, STEPS = 40 };

// In a converted kernel, thread 0 writes `count` between the regions that read it.
static void shared_counter(void) {
  int totals[THREADS] = {}, threads = THREADS, count[1] = {0};
#pragma omp target teams num_teams(1) thread_limit(threads) map(totals, count)
  while (count[0] < STEPS) {
    count[0]++;
#pragma omp parallel num_threads(THREADS)
    totals[omp_get_thread_num()] += count[0];
  }
  for (int thread = 0; thread < THREADS; thread++)
    EQUAL(totals[thread], STEPS * (STEPS + 1) / 2);
}

// With -g, the team's `sum` is on the main thread's stack, so that thread runs the region alone.
static void reduction_in_reduction(void) {
  long sum = 0;
#pragma omp target teams distribute num_teams(3) reduction(+ : sum)
  for (int row = 0; row < 7; row++) {
#pragma omp parallel for reduction(+ : sum)
    for (int column = 0; column < 200; column++)
      sum += row * 200 + column;
  }
  EQUAL(sum, 1400 * 1399 / 2);
}

// The team's `last` is on the main thread's stack in every build.
static void lastprivate_in_lastprivate(void) {
  long last = -1;
#pragma omp target teams distribute num_teams(3) lastprivate(last) map(last)
  for (int row = 0; row < 5; row++) {
    STAY_GENERIC();
#pragma omp parallel for lastprivate(last)
    for (int column = 0; column < 333; column++)
      last = 1000 * row + column;
  }
  EQUAL(last, 4332);
}

int main(void) {
  require_device();
  shared_counter();
  reduction_in_reduction();
  lastprivate_in_lastprivate();
  return verdict();
}
