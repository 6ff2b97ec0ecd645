// Each program here repeats one construct in a single team, as often as its argument says.
// A repeat also holds the step of its loop and a volatile store, which keeps the construct alive.
#include "../benches/kernel.h"

enum { THREADS = 128 };

static inline int repeats_from(int argc, char **argv) {
  int repeats = argc > 1 ? atoi(argv[1]) : 16;
  return repeats < 1 ? 1 : repeats;
}

#pragma omp declare target
static inline void mark(volatile int *place, int value) { *place = value; }
#pragma omp end declare target

// Checks that every thread's last mark was `expected`.
static inline int all_marked(const int *marks, int expected) {
  int wrong = 0;
  for (int i = 0; i < THREADS; i++)
    wrong += marks[i] != expected;
  return verdict(wrong, 0);
}
