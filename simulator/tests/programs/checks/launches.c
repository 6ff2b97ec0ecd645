// Kernels that the host leaves unordered. Each is reported even if one ends before the other starts.
#include "../cases.h"
#include <unistd.h>

int first, second;
#pragma omp declare target(first, second)

// Long enough for a helper thread to run a small kernel.
static void dawdle(void) { usleep(50000); }

static int copied(void) {
#pragma omp target update from(second)
  return second == 7;
}

CASE(missing_depend) {
  char tokens[3];
#pragma omp target nowait depend(out : tokens[0])
  first = 7;
  dawdle();
#pragma omp target nowait depend(in : tokens[0]) depend(out : tokens[1])
  ;
#pragma omp target nowait depend(in : tokens[1 + bug])
  second = first; // BUG missing_depend: data race; `first`; another launch
#pragma omp taskwait
  return copied();
}

CASE(missing_taskwait) {
#pragma omp target nowait
  first = 7;
  dawdle();
  if (!bug) {
#pragma omp taskwait
  }
#pragma omp target
  second = first; // BUG missing_taskwait: data race; `first`; another launch
#pragma omp taskwait
  return copied();
}

CASE(wait_for_another) {
  char tokens[2];
#pragma omp target nowait depend(out : tokens[0])
  first = 7;
  dawdle();
#pragma omp target depend(in : tokens[bug])
  second = first; // BUG wait_for_another: data race; `first`; another launch
#pragma omp taskwait
  return copied();
}

// Host code that waits for a kernel can pass the word on by any means.
CASE(word_from_a_host_task) {
  char tokens[2];
  int is_done = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp target nowait depend(out : tokens[0])
    first = 7;
#pragma omp task depend(in : tokens[bug]) shared(is_done)
    __atomic_store_n(&is_done, 1, __ATOMIC_RELEASE);
    while (!__atomic_load_n(&is_done, __ATOMIC_ACQUIRE))
      dawdle();
#pragma omp target nowait
    second = first; // BUG word_from_a_host_task: data race; `first`; another launch
  }
  return copied();
}
