// Atomics work on a thread's own stack, where GPUs have no such instruction, however the address
// comes to them.
#include "check.h"

void update(int *word, double *real, char *byte);

#pragma omp begin declare target
struct Holder {
  long *target;
};

__attribute__((noinline)) static long through_memory(struct Holder *holder) {
  long old;
#pragma omp atomic compare capture
  {
    old = *holder->target;
    if (*holder->target == 5)
      { *holder->target = 6; }
  }
  return old;
}
#pragma omp end declare target

int main(void) {
  require_device();
  int words = 0, direct = 0;
  double reals = 0;
  char bytes = 0;
  long five = 5;
#pragma omp target parallel for num_threads(64) map(words, direct, reals, bytes, five)
  for (int i = 0; i < 64; i++) {
    EQUAL(omp_get_num_threads(), 64);
    int word = i, counts[4] = {0};
    double real = 1;
    char byte = 2;
    // Half the lanes of a warp pass their own variables.
    update(i % 2 ? &word : &words, i % 2 ? &real : &reals, i % 2 ? &byte : &bytes);
    CHECK(word == i + i % 2 && real == 1 + i % 2 * 0.5 && byte == 2 + i % 2);

    int *either = i % 4 ? &counts[i % 4] : &direct, seen;
#pragma omp atomic update seq_cst
    *either += 3;
#pragma omp atomic write release
    counts[i / 64] = 7;
#pragma omp atomic read acquire
    seen = counts[i % 4];
    EQUAL(seen, i % 4 ? 3 : 7);

    long own = 5;
    struct Holder holder = {i ? &own : &five};
    CHECK(through_memory(&holder) == 5 && own == 5 + !!i);
  }
  CHECK(words == 32 && reals == 16 && bytes == 32 && direct == 48 && five == 6);

  int tasks = 0;
#pragma omp target parallel num_threads(64) map(tasks)
#pragma omp single
  {
    int count = 0;
    for (int i = 0; i < 20; i++) {
#pragma omp task shared(count)
#pragma omp atomic
      count++;
    }
#pragma omp taskwait
    tasks = count;
  }
  EQUAL(tasks, 20);
  return verdict();
}
