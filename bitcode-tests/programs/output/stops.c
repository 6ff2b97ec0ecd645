// One thread stops the kernel while others wait for it, in the construct that the argument names.
// With TRAP it does so without the C library.
#include <assert.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#ifdef TRAP
#undef assert
#define assert(condition) ((condition) ? (void)0 : __builtin_trap())
#define abort() __builtin_verbose_trap("test", "stops")
#endif

int main(int argc, char **argv) {
  int count = 0, who = atoi(argv[2]);
  if (!strcmp(argv[1], "critical")) {
#pragma omp target parallel num_threads(128) map(count)
    for (int round = 0; round < 2 + who; round++) {
#pragma omp critical
      {
        assert(omp_get_thread_num() != who);
        count++;
      }
#pragma omp barrier
    }
  }
  if (!strcmp(argv[1], "ordered")) {
#pragma omp target parallel for ordered num_threads(128) schedule(static, 1) map(count)
    for (int i = 0; i < 128; i++) {
      if (i == who)
        abort();
#pragma omp ordered
      count++;
    }
  }
  if (!strcmp(argv[1], "workers")) {
#pragma omp target thread_limit(128)
    {
      __asm__ volatile("" ::: "memory");
#pragma omp parallel num_threads(100)
      for (int round = 0; round < 2 + who; round++) {
        assert(omp_get_thread_num() != who);
#pragma omp barrier
      }
    }
  }
  if (!strcmp(argv[1], "tasks")) {
#pragma omp target parallel num_threads(128) map(count)
    for (int round = 0; round < 2 + who; round++) {
      assert(omp_get_thread_num() != who);
#pragma omp task
#pragma omp atomic
      count++;
#pragma omp barrier
    }
  }
}
