// Loops as long as their 32-bit counters allow, where one more stride would wrap around.
#include "check.h"
#include <limits.h>

#define OMP(...) _Pragma(#__VA_ARGS__)

// Each iteration must run once. Only those at the two ends are counted, which keeps the body short.
#define CHECK_LOOP(Type, most, ...)                                                                \
  do {                                                                                             \
    Type n = most;                                                                                 \
    long ends = 0;                                                                                 \
    OMP(omp target __VA_ARGS__ map(ends))                                                          \
    for (Type i = 0; i < n; i++)                                                                   \
      if ((unsigned)i - END >= (unsigned)n - 2 * END) {                                            \
        OMP(omp atomic)                                                                            \
        ends++;                                                                                    \
      }                                                                                            \
    EQUAL(ends, 2 * END);                                                                          \
  } while (0)

// The optimizer works out a chunk's sum without a loop.
#define CHECK_CHUNKS(Type, most, ...)                                                              \
  do {                                                                                             \
    Type n = most;                                                                                 \
    long count = 0;                                                                                \
    OMP(omp target __VA_ARGS__ reduction(+ : count))                                               \
    for (Type i = 0; i < n; i++)                                                                   \
      count++;                                                                                     \
    EQUAL(count, n);                                                                               \
  } while (0)

#define FOR_BOTH_TYPES(check, ...)                                                                 \
  check(int, INT_MAX, __VA_ARGS__);                                                                \
  check(unsigned, UINT_MAX, __VA_ARGS__)

enum { END = 5000, CHUNK = 3000001 };

// With `grid` or `team`, it also runs loops that take instructions for each iteration.
int main(int count, char **arguments) {
  require_device();
  FOR_BOTH_TYPES(CHECK_CHUNKS, teams distribute num_teams(7));
  FOR_BOTH_TYPES(CHECK_CHUNKS, teams distribute num_teams(7) dist_schedule(static, CHUNK));
  FOR_BOTH_TYPES(CHECK_CHUNKS, teams distribute num_teams(3) dist_schedule(static, 1000000000));
  FOR_BOTH_TYPES(CHECK_CHUNKS, parallel for num_threads(40) schedule(static, CHUNK));
  FOR_BOTH_TYPES(CHECK_CHUNKS, parallel for num_threads(40) schedule(dynamic, CHUNK));
  FOR_BOTH_TYPES(CHECK_CHUNKS, parallel for num_threads(40) schedule(static));
  FOR_BOTH_TYPES(CHECK_CHUNKS, teams distribute parallel for num_teams(3) schedule(static, CHUNK));
  FOR_BOTH_TYPES(CHECK_CHUNKS, teams distribute parallel for num_teams(3)
                 dist_schedule(static, 100 * CHUNK) schedule(static, CHUNK));
  if (count > 1 && arguments[1][0] == 'g') {
    FOR_BOTH_TYPES(CHECK_LOOP, teams distribute parallel for num_teams(3));
  } else if (count > 1) {
    FOR_BOTH_TYPES(CHECK_LOOP, parallel for);
  }
  return verdict();
}
