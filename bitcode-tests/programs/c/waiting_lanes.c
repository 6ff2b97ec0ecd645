// Threads wait for others of their warp, in loops of their own and for locks. On AMD all lanes stay
// threads, except where a region cannot be made to take turns.
#include "check.h"

#ifndef THREADS
#define THREADS 128
#endif
enum { ASKED = 128 };

#pragma omp begin declare target
static int read_word(int *word) {
  int now;
#pragma omp atomic read acquire
  now = *word;
  return now;
}

static void write_word(int *word, int value) {
#pragma omp atomic write release
  *word = value;
}

__attribute__((noinline)) static void take(int *lock) {
  int old;
  do {
#pragma omp atomic capture seq_cst
    { old = *lock; *lock = 1; }
  } while (old);
}

static void take_by_exchange(int *lock) {
  int expected = 0;
  while (!__atomic_compare_exchange_n(lock, &expected, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    expected = 0;
}

static void await_deeply(int *word, int value, int levels) {
  if (levels)
    await_deeply(word, value, levels - 1);
  while (read_word(word) < value)
    ;
}
#pragma omp end declare target

int main(int count, char **words) {
  require_device();

  // Locks of the user's own, with barriers between their uses and a reduction after them.
  int lock = 0, total = 0, sum = 0;
#pragma omp target parallel num_threads(ASKED) map(lock, total) reduction(+ : sum)
  {
    EQUAL(omp_get_num_threads(), THREADS);
    for (int round = 1; round <= 2; round++) {
      round == 1 ? take(&lock) : take_by_exchange(&lock);
      sum += ++total;
      write_word(&lock, 0);
#pragma omp barrier
      EQUAL(total, round * THREADS);
#pragma omp barrier
    }
  }
  EQUAL(sum, THREADS * (2 * THREADS + 1));

  // The release is in another branch, or is found through `critical`.
  int flag = 0, data = 0, seen = 0, next = 0;
#pragma omp target parallel num_threads(ASKED) map(flag, data, seen, next)
  {
    int own = omp_get_thread_num(), now;
    EQUAL(omp_get_num_threads(), THREADS);
    if (own != 1) {
      while (!read_word(&flag))
        ;
      EQUAL(data, 42);
    } else {
      data = 42;
      write_word(&flag, 1);
    }
    if (own < 2) {
      do {
#pragma omp critical
        now = next;
      } while (now != 1 - own);
      seen = 10 * seen + own + 1;
#pragma omp critical
      next++;
    }
  }
  EQUAL(seen, 21);

  // OpenMP's locks, one inside another.
  omp_lock_t simple;
  omp_nest_lock_t nestable;
  int inside = 0;
#pragma omp target map(from : simple, nestable)
  omp_init_lock(&simple), omp_init_nest_lock(&nestable);
#pragma omp target parallel for num_threads(ASKED) map(simple, nestable, inside)
  for (int i = 0; i < 150; i++) {
#ifdef omp_set_lock // as the checked runtime has it, which gives up lanes for locks
    CHECK(omp_get_num_threads() >= 2);
#else
    EQUAL(omp_get_num_threads(), THREADS);
#endif
    omp_set_nest_lock(&nestable);
    if (i % 2)
      omp_set_lock(&simple);
    else
      while (!omp_test_lock(&simple))
        ;
    EQUAL(omp_test_nest_lock(&nestable), 2);
    inside++;
    omp_unset_lock(&simple);
    omp_unset_nest_lock(&nestable), omp_unset_nest_lock(&nestable);
  }
  EQUAL(inside, 150);

  // None of these loops waits, so they keep their lanes even beside a dynamic schedule.
  int most = 0, drawn = 0, work = 0;
  float product = 1;
#pragma omp target parallel for num_threads(ASKED) schedule(dynamic) map(most, drawn, work, product)
  for (int i = 0; i < 8; i++) {
    EQUAL(omp_get_num_threads(), THREADS);
    int old = __atomic_load_n(&most, __ATOMIC_RELAXED);
    while (old < i && !__atomic_compare_exchange_n(&most, &old, i, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
      ;
#pragma omp atomic
    product *= 2;
    while (__atomic_fetch_add(&drawn, 1, __ATOMIC_RELAXED) < 20)
      for (int k = 0; k < count && read_word(&most) >= 0; k++) {
#pragma omp critical
        work++;
      }
  }
  CHECK(most == 7 && product == 256 && work == 20 * count);

  // A wait in a recursive function cannot be inlined.
  int done = 0, threads = 0;
#pragma omp target parallel num_threads(ASKED) map(done, threads)
  {
    int place = omp_get_num_threads() - 1 - omp_get_thread_num();
    await_deeply(&done, place, count);
    EQUAL(threads++, place);
    write_word(&done, place + 1);
  }
  CHECK(threads >= 2);
  return verdict();
}
