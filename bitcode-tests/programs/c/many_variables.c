// A region can capture any number of variables, in SPMD and generic kernels. Without the plugin the
// limit is 64, which -DFEW keeps to.
#include "check.h"
enum { THREADS = 40 };

#define EIGHT(f, a) f(a##0) f(a##1) f(a##2) f(a##3) f(a##4) f(a##5) f(a##6) f(a##7)
#define THIRTY_TWO(f, a) EIGHT(f, a##0) EIGHT(f, a##1) EIGHT(f, a##2) EIGHT(f, a##3)
// 63 variables, to which the regions add `sum`.
#define SOME(f)                                                                                    \
  THIRTY_TWO(f, 1) EIGHT(f, 20) EIGHT(f, 21) EIGHT(f, 22)                                          \
  f(230) f(231) f(232) f(233) f(234) f(235) f(236)
#ifdef FEW
#define ALL SOME
#else
#define ALL(f) SOME(f) THIRTY_TWO(f, 3) THIRTY_TWO(f, 4) EIGHT(f, 50)
#endif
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
    {
      EQUAL(omp_get_num_threads(), THREADS);
      sum += 0 ALL(TERM);
    }
  }
  EQUAL(sum, 2 * expected);
  return verdict();
}
