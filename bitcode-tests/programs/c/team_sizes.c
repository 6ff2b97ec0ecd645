// A region runs on exactly the threads that it asks for, and its barriers and reductions involve
// exactly those, in each kind of kernel, whether the team is the whole block or a part of it.
// With an argument, every size from 1 to 1024 is tried.
#include "check.h"
enum { MAX = 1024, STEPS = 3 };
// A generic kernel's main thread has a warp of up to 64 lanes to itself.
enum { MAX_WORKERS = MAX - 64 };

#pragma omp begin declare target
static int slots[MAX];

// Passes values round the team. Returns the caller's term of a sum.
static inline int ring(int size) {
  int me = omp_get_thread_num(), value = me;
  EQUAL(omp_get_num_threads(), size);
  EQUAL(omp_get_level(), 1);
  EQUAL(omp_in_parallel(), size > 1);
  for (int step = 0; step < STEPS; step++) {
    slots[me] = value;
#pragma omp barrier
    value = slots[(me + 1) % size];
#pragma omp barrier
  }
  EQUAL(value, (me + STEPS) % size);
  return me + 1;
}
#pragma omp end declare target

static void spmd(int size, int block) {
  long sum = 0;
#pragma omp target teams num_teams(1) thread_limit(block) map(tofrom : sum)
#pragma omp parallel num_threads(on_device(size)) reduction(+ : sum)
  {
    EQUAL(omp_get_thread_limit(), block);
    sum += ring(size);
  }
  EQUAL(sum, size * (size + 1) / 2);
}

// A team of `size`, a smaller one, and one that an `if` clause cuts down to one thread.
#define THREE_REGIONS                                                                              \
  for (int round = 0; round < 3; round++) {                                                        \
    int ask = round == 1 ? (size + 2) / 3 : size, got = round == 2 ? 1 : ask;                      \
    long sum = 0;                                                                                  \
    _Pragma("omp parallel num_threads(ask) if (round != 2) reduction(+ : sum)") sum += ring(got);  \
    sums[round] = sum - got * (got + 1) / 2;                                                       \
    levels[round] = omp_get_level() + omp_get_thread_num() + omp_get_num_threads();                \
  }

static void generic(int size) {
  long sums[3], levels[3];
#pragma omp target teams num_teams(1) thread_limit(size) map(from : sums, levels)
  {
    STAY_GENERIC();
    THREE_REGIONS
  }
  for (int round = 0; round < 3; round++)
    CHECK(sums[round] == 0 && levels[round] == 1);
}

// The plugin converts this one.
static void converted(int size) {
  long sums[3], levels[3];
#pragma omp target teams num_teams(1) thread_limit(size) map(from : sums, levels)
  {THREE_REGIONS}
  for (int round = 0; round < 3; round++)
    CHECK(sums[round] == 0 && levels[round] == 1);
}

static void try(int size) {
  spmd(size, size);
  spmd(size, size + 70 < MAX ? size + 70 : MAX);
  if (size <= MAX_WORKERS) {
    generic(size);
    converted(size);
  }
}

int main(int argc, char **argv) {
  require_device();
  const int sizes[] = {1, 2, 5, 31, 32, 33, 63, 64, 65, 96, 127, 129, 192, 500, 960, 1023, 1024};
  if (argc > 1)
    for (int size = 1; size <= MAX; size++)
      try(size);
  else
    for (unsigned k = 0; k < sizeof sizes / sizeof *sizes; k++)
      try(sizes[k]);

  // More threads than the kernel has are not an error, and a false `if` leaves one.
  int ran = 0;
#pragma omp target teams num_teams(1) thread_limit(40) map(tofrom : ran)
#pragma omp parallel num_threads(on_device(500)) reduction(+ : ran)
  ran += ring(40) > 0;
  EQUAL(ran, 40);
#pragma omp target teams num_teams(1) thread_limit(40) map(tofrom : ran)
#pragma omp parallel if (on_device(0)) reduction(+ : ran)
  ran += ring(1);
  EQUAL(ran, 41);
  return verdict();
}
