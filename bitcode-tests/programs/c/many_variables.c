// A region can capture as many variables as the runtime's limit, in SPMD and generic kernels.
// With one more (-DTOO_MANY) the kernel stops with a message.
#include "check.h"
enum { THREADS = 40 };

#define EIGHT(f, a) f(a##0) f(a##1) f(a##2) f(a##3) f(a##4) f(a##5) f(a##6) f(a##7)
#define THIRTY_TWO(f, a) EIGHT(f, a##0) EIGHT(f, a##1) EIGHT(f, a##2) EIGHT(f, a##3)
#ifdef TOO_MANY
#define EXTRA(f) f(500)
#else
#define EXTRA(f)
#endif
// 127 variables, to which the regions add `sum`.
#define ALL(f)                                                                                     \
  THIRTY_TWO(f, 1) THIRTY_TWO(f, 2) THIRTY_TWO(f, 3) EIGHT(f, 40) EIGHT(f, 41) EIGHT(f, 42)        \
  f(430) f(431) f(432) f(433) f(434) f(435) f(436) EXTRA(f)
#define DEFINE(n) long v##n = n + argc;
// The weights tell a swap of two arguments.
#define TERM(n) +v##n * n

int main(int argc, char **argv) {
  require_device();
  ALL(DEFINE)
  long sum = 0, expected = THREADS * (0 ALL(TERM));
#pragma omp target parallel num_threads(THREADS) reduction(+ : sum)
  sum += 0 ALL(TERM);
  EQUAL(sum, expected);

#pragma omp target map(sum)
  {
    STAY_GENERIC();
#pragma omp parallel num_threads(THREADS) reduction(+ : sum)
    sum += 0 ALL(TERM);
  }
  EQUAL(sum, 2 * expected);
  return verdict();
}
