// A program of named cases. `PROGRAM NAME` runs one and prints "ok" if its result is right, and
// `PROGRAM NAME bug` runs it with its bug switched on.
//
// A comment `BUG name: kind; words` marks the line that the report must show, and says what else
// it must hold. `NVIDIA BUG` marks one that AMD code cannot have or cannot show.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// More than one warp on every GPU.
enum { THREADS = 128 };

// These declare an array in the shared memory of a team, or on the stack. Left to itself, clang
// moves a variable whose address is taken to wherever the runtime has room.
#define PRAGMA(text) _Pragma(#text)
#define PLACED(name, length, place)                                                                \
  int name[length];                                                                                \
  PRAGMA(omp allocate(name) allocator(place))
#define SHARED(name, length) PLACED(name, length, omp_pteam_mem_alloc)
#define PRIVATE(name, length) PLACED(name, length, omp_thread_mem_alloc)

#ifdef __NVPTX__
#define ON_NVIDIA(expression) (expression)
#else
#define ON_NVIDIA(expression) (__builtin_trap(), 0)
#endif

// Keeps a call, and keeps the optimizer from learning anything from its body.
#define OPAQUE __attribute__((noinline, optnone))

static struct {
  const char *name;
  int (*run)(int bug);
} cases[32];
static int case_count;

#define CASE(case_name)                                                                            \
  static int case_name(int bug);                                                                   \
  __attribute__((constructor)) static void add_##case_name(void) {                                 \
    cases[case_count].name = #case_name;                                                           \
    cases[case_count++].run = case_name;                                                           \
  }                                                                                                \
  static int case_name(int bug)

int main(int argc, char **argv) {
  for (int i = 0; i < case_count; i++)
    if (argc > 1 && !strcmp(argv[1], cases[i].name) && cases[i].run(argc > 2))
      return puts("ok") < 0;
  return 1;
}
