// Checks that work on the host and in any device thread. Include this in one file of a program.
#pragma once
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#pragma omp begin declare target
struct Failures {
  int count, line;
  long long got, expected;
} failures;

static inline void check_equal(long long got, long long expected, int line) {
  if (got == expected)
    return;
  int earlier;
#pragma omp atomic capture
  earlier = failures.count++;
  if (earlier == 0) {
    failures.line = line;
    failures.got = got;
    failures.expected = expected;
  }
}

// The host evaluates `num_threads` and `if` too, and shrinks the block to fit. This hides a value
// from it, so that the team is only a part of its block.
static inline int on_device(int value) { return omp_is_initial_device() ? 1024 : value; }
#pragma omp end declare target

#define EQUAL(got, expected) check_equal((got), (expected), __LINE__)
#define CHECK(condition) EQUAL(!!(condition), 1)

// In a kernel's sequential code, this keeps the plugin from converting the kernel.
#define STAY_GENERIC() __asm__ volatile("" ::: "memory")

static inline void require_device(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  if (on_host) {
    puts("got the host, expected a device");
    exit(1);
  }
}

// Returns the exit status.
static inline int verdict(void) {
  if (failures.count == 0) {
#pragma omp target update from(failures)
  }
  if (failures.count == 0)
    return puts("ok") < 0;
  printf("%d failed; at line %d got %lld, expected %lld\n", failures.count, failures.line,
         failures.got, failures.expected);
  return 1;
}
