// Static schedules run each iteration once, on the thread or team that OpenMP prescribes, and hand
// out the last one's value, for signed and unsigned loops of 32 and 64 bits.
#include "check.h"
#include <initializer_list>
#include <limits>

constexpr int TEAMS = 3, THREADS = 37, MAX = 400;

// Runs a kernel that adds a value for each iteration, and compares each with `expected`.
template <class Kernel, class Expected>
static void compare(int trips, Kernel kernel, Expected expected) {
  int seen[MAX] = {};
#pragma omp target data map(tofrom : seen)
  EQUAL(kernel(+seen), trips - 1);
  for (int i = 0; i < MAX; i++)
    EQUAL(seen[i], i < trips ? 1 + expected(i) : 0);
}

// Returns which of `count` even blocks, the longer ones first, holds iteration `i`.
static int block_of(int i, int trips, int count) {
  int length = trips / count, in_longer = trips % count * (length + 1);
  return i < in_longer ? i / (length + 1) : trips % count + (i - in_longer) / length;
}

// Counts down to the type's lowest value, which is far from zero if it is signed.
#define LOOP for (T i = first; i > lowest; i -= 3)
#define VISIT(who) seen[last = (first - i) / 3] += 1 + (who)

template <class T> static void run(int trips, T chunk) {
  const T lowest = std::numeric_limits<T>::min() / 2 + 5, first = lowest + 3 * T(trips);

  compare(trips, [=](int *seen) {
    int last = -1;
#pragma omp target parallel for num_threads(THREADS) schedule(static) lastprivate(last) map(last)
    LOOP VISIT(omp_get_thread_num());
    return last;
  }, [=](int i) { return block_of(i, trips, THREADS); });

  compare(trips, [=](int *seen) {
    int last = -1;
#pragma omp target map(last)
    {
      STAY_GENERIC();
#pragma omp parallel for num_threads(THREADS) schedule(monotonic : static, chunk) lastprivate(last)
      LOOP VISIT(omp_get_thread_num());
    }
    return last;
  }, [=](int i) { return T(i) / chunk % THREADS; });

  compare(trips, [=](int *seen) {
    int last = -1;
#pragma omp target teams distribute num_teams(TEAMS) dist_schedule(static, chunk) lastprivate(last) map(last)
    LOOP VISIT(omp_get_team_num());
    return last;
  }, [=](int i) { return T(i) / chunk % TEAMS; });

  compare(trips, [=](int *seen) {
    int last = -1;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(THREADS) dist_schedule(static) lastprivate(last) map(last)
    LOOP VISIT(omp_get_team_num() * 100 + omp_get_num_threads());
    return last;
  }, [=](int i) { return block_of(i, trips, TEAMS) * 100 + THREADS; });

  compare(trips, [=](int *seen) {
    int last = -1;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(THREADS) lastprivate(last) map(last)
    LOOP VISIT(omp_get_num_threads());
    return last;
  }, [](int) { return THREADS; });
}

template <class T> static void run_all() {
  for (int trips : {1, 2, THREADS, 112, MAX - 1})
    run<T>(trips, 1 + trips % 5);
  run<T>(MAX, std::numeric_limits<T>::max() / 2);
}

int main() {
  require_device();
  run_all<int>();
  run_all<unsigned>();
  run_all<long>();
  run_all<unsigned long>();
  return verdict();
}
