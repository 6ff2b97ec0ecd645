// Cases that use AMD's builtins in kernels with no OpenMP runtime. The argument picks one.
#include <stdio.h>
#include <string.h>

#ifdef __AMDGCN__
#define ON_DEVICE(...) __VA_ARGS__
#else
#define ON_DEVICE(...)
#endif

#define PRAGMA(text) _Pragma(#text)
#define SHARED __attribute__((address_space(3), loader_uninitialized))

enum { WORDS = 256, WRONG = WORDS - 1 };
static int words[WORDS];

#define EXPECT(condition)                                                                          \
  if (!(condition))                                                                                \
  __atomic_fetch_max(&data[WRONG], __LINE__, __ATOMIC_RELAXED)

// Runs the body with `team`, `thread`, `lane`, `width`, and `data`, which starts as zeros.
#define CASE(name, league, threads, ...)                                                           \
  if (count == 2 && strcmp(arguments[1], #name) == 0) {                                            \
    int *data = words;                                                                             \
    PRAGMA(omp target teams ompx_bare num_teams(league) thread_limit(threads) map(data[:WORDS])) { \
      (void)data; /* The host must see the use, or it passes no argument. */                       \
      ON_DEVICE(__attribute__((unused)) const int team = __builtin_amdgcn_workgroup_id_x(),        \
                thread = __builtin_amdgcn_workitem_id_x(),                                         \
                width = __builtin_amdgcn_wavefrontsize(), lane = thread % width;                   \
                __VA_ARGS__)                                                                       \
    }                                                                                              \
    return verdict();                                                                              \
  }

static int verdict(void) {
  printf(words[WRONG] ? "wrong at line %d\n" : "ok\n", words[WRONG]);
  return words[WRONG] != 0;
}
