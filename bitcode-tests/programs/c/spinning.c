// Threads of a team wait for each other in loops of their own that call `lanework_yield`.
#include "check.h"
#include <lanework.h>

static void await(int *word, int value) {
  for (;;) {
    int now;
#pragma omp atomic read acquire
    now = *word;
    if (now == value)
      return;
    lanework_yield();
  }
}

static void advance(int *word) {
#pragma omp atomic update release
  ++*word;
}

int main(void) {
  require_device();

  // The last thread goes first, and each of the others waits for the one above it.
  int threads = 0, done = 0, order[256];
#pragma omp target parallel num_threads(256) map(threads, done) map(from : order)
  {
    int place = omp_get_num_threads() - 1 - omp_get_thread_num();
    await(&done, place);
    order[threads++] = place;
    advance(&done);
  }
  CHECK(threads >= 128);
  for (int place = 0; place < threads; place++)
    EQUAL(order[place], place);

  // A ticket lock for each team, in a loop with a reduction.
  int drawn[2] = {0}, served[2] = {0}, counts[2] = {0}, sum = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(128)                    \
    map(drawn, served, counts) reduction(+ : sum)
  for (int i = 0; i < 200; i++) {
    int team = omp_get_team_num(), ticket;
    CHECK(omp_get_num_threads() >= 2);
#pragma omp atomic capture
    ticket = drawn[team]++;
    await(&served[team], ticket);
    counts[team]++;
    advance(&served[team]);
    sum += i;
  }
  EQUAL(counts[0] + counts[1], 200);
  EQUAL(sum, 199 * 100);
  return verdict();
}
