// Atomic objects that no instruction covers lose no update and are never seen torn, when all lanes
// of a warp want the same one and when they want different ones.
#include "check.h"
#pragma clang diagnostic ignored "-Watomic-alignment"

#pragma omp begin declare target
typedef struct {
  int a, b, c;
} Triple;

// The host has these in a library of their own, and never runs the code that calls them.
#if !defined(__NVPTX__) && !defined(__AMDGPU__)
__asm__(".weak __atomic_load, __atomic_store, __atomic_exchange, __atomic_compare_exchange");
#endif

static void count(Triple *triple) {
  Triple old, new;
  __atomic_load(triple, &old, __ATOMIC_RELAXED);
  do {
    CHECK(old.b == -old.a && old.c == 2 * old.a);
    new = (Triple){old.a + 1, old.b - 1, old.c + 2};
  } while (!__atomic_compare_exchange(triple, &old, &new, 0, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED));
}
#pragma omp end declare target

int main(void) {
  enum { TEAMS = 2, THREADS = 70, ALL = TEAMS * THREADS, COUNTERS = 20 };
  require_device();
  Triple counters[COUNTERS] = {0}, token = {0}, written = {0};
  double _Complex sum = 0;
  union {
    float _Complex number;
    long bits;
  } narrow = {0};
  long handed = 0;
#pragma omp target teams distribute parallel for num_teams(TEAMS) thread_limit(THREADS)            \
    map(counters, token, written, sum, narrow) reduction(+ : handed)
  for (int i = 1; i <= ALL; i++) {
    EQUAL(omp_get_num_threads(), THREADS);
    count(&counters[i % COUNTERS]);

    Triple mine = {i, -i, 2 * i}, seen;
    __atomic_store(&written, &mine, __ATOMIC_RELEASE);
    __atomic_load(&written, &seen, __ATOMIC_ACQUIRE);
    CHECK(seen.a > 0 && seen.b == -seen.a && seen.c == 2 * seen.a);
    __atomic_exchange(&token, &mine, &mine, __ATOMIC_ACQ_REL);
    handed += mine.a;
    count(&mine);

    if (i % 10 == 0) {
#pragma omp atomic
      sum += 1 + 2.0i;
      // One object, reached by a call and by an instruction.
      float _Complex *number = &narrow.number;
#pragma omp atomic
      *number += 1;
      __atomic_fetch_xor(&narrow.bits, 1l << 63, __ATOMIC_RELAXED);
    }
  }
  for (int i = 0; i < COUNTERS; i++)
    EQUAL(counters[i].a, ALL / COUNTERS);
  EQUAL(handed + token.a, ALL * (ALL + 1) / 2);
  CHECK(sum == ALL / 10 * (1 + 2.0i));
  CHECK(narrow.number == ALL / 10);
  return verdict();
}
