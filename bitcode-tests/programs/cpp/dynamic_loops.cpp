// Dynamic, guided, runtime and auto schedules run each iteration once, in chunks of the right
// sizes, in teams of any size. After `nowait`, a warp can be three loops ahead.
#include "check.h"
#include <initializer_list>
enum { N = 611, THREADS = 70, AHEAD = 3 };

#pragma omp begin declare target
int owner[N], runs[N];

// Checks a finished loop whose chunks start at multiples of `chunk`, and clears it.
__attribute__((noinline)) static void check_loop(int chunk, long &last) {
#pragma omp single
  {
    int wrong = 0;
    for (int i = 0; i < N; i++) {
      wrong += runs[i] != 1 || owner[i] != owner[i - i % chunk];
      runs[i] = 0;
    }
    EQUAL(wrong, 0);
    EQUAL(last, N - 1);
    last = -1;
  }
}

#define PRAGMA(text) _Pragma(#text)
#define LOOP(T, chunk, ...)                                                                        \
  {                                                                                                \
    int previous = -1;                                                                             \
    PRAGMA(omp for schedule(__VA_ARGS__) lastprivate(last))                                        \
    for (T i = 0; i < N; i++) {                                                                    \
      runs[i] += (int)i > previous;                                                                \
      owner[i] = omp_get_thread_num();                                                             \
      last = previous = i;                                                                         \
    }                                                                                              \
    check_loop(chunk, last);                                                                       \
  }

__attribute__((noinline)) static void all_schedules(int size) {
  static long last;
  EQUAL(omp_get_num_threads(), size);
  LOOP(int, 1, dynamic)
  LOOP(unsigned, 7, monotonic : dynamic, 7)
  LOOP(long, N, dynamic, 1L << 62)
  LOOP(unsigned long, 1, guided, 3)
  LOOP(int, 1, runtime)
  LOOP(long, 1, auto)
}
#pragma omp end declare target

static void in_teams_of_all_kinds() {
#pragma omp target parallel num_threads(THREADS)
  all_schedules(THREADS);
  // The warps outside the small team miss its loops, and then join in again.
#pragma omp target teams num_teams(1) thread_limit(256)
  {
    STAY_GENERIC();
    for (int size : {3, 130}) {
#pragma omp parallel num_threads(size)
      all_schedules(size);
    }
#pragma omp parallel num_threads(2)
#pragma omp masked filter(1)
#pragma omp parallel
    all_schedules(1);
  }
}

// The first chunks are about half of a fair share, and the last are as small as was asked.
static void guided_chunks_shrink() {
  enum { TRIPS = 6400 };
  static int thread_of[TRIPS];
#pragma omp target parallel for num_threads(64) schedule(guided, 2) map(from : thread_of)
  for (int i = 0; i < TRIPS; i++)
    thread_of[i] = omp_get_thread_num();
  int first = 1, changes_at_end = 0;
  while (thread_of[first] == thread_of[0])
    first++;
  for (int i = TRIPS - 64; i < TRIPS; i++)
    changes_at_end += thread_of[i] != thread_of[i - 1];
  EQUAL(first, TRIPS / 64 / 2);
  CHECK(changes_at_end >= 16 && changes_at_end <= 32);
}

// The first warp stays behind until another has done whole loops without it. Then 300 more loops
// take the loops' numbers past a byte.
static void running_ahead() {
  int done = 0, total = 0;
#pragma omp target parallel num_threads(128) map(done) reduction(+ : total)
  {
    CHECK(omp_get_num_threads() > 1);
    for (int seen = omp_get_thread_num() >= omp_get_num_threads() / 2 ? AHEAD * 9 : 0; seen < AHEAD * 9;) {
#pragma omp atomic read
      seen = done;
    }
    for (int round = 0; round < 300; round++) {
#pragma omp for schedule(dynamic) nowait
      for (int i = 0; i < 9; i++) {
        total += i;
#pragma omp atomic
        done++;
      }
    }
  }
  EQUAL(done, 300 * 9);
  EQUAL(total, 300 * 36);
}

int main() {
  require_device();
  in_teams_of_all_kinds();
  guided_chunks_shrink();
  running_ahead();
  return verdict();
}
