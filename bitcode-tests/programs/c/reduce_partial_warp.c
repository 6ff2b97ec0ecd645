// A reduction combines the original value with one private copy per thread and
// per team, whatever the team size: also 1, a prime, or one past a warp boundary.
#include "check.h"
enum { N = 2003 };

int main(void) {
  require_device();
  const int widths[] = {1, 2, 3, 7, 31, 33, 63, 65, 97, 129};
  long want_sum = 5;
  unsigned want_bits = 0;
  for (int i = 0; i < N; i++) {
    want_sum += 3 * i + 1;
    want_bits ^= (i + 1) * 2654435761u;
  }
  for (int k = 0; k < 10; k++) {
    int w = widths[k], low = N;
    long sum = 5;
    unsigned bits = 0;
#pragma omp target teams distribute parallel for num_teams(37) thread_limit(w) \
    reduction(+ : sum) reduction(^ : bits) reduction(min : low)
    for (int i = 0; i < N; i++) {
      EQUAL(omp_get_num_threads(), w);
      sum += 3 * i + 1;
      bits ^= (i + 1) * 2654435761u;
      low = N - i < low ? N - i : low;
    }
    if (sum != want_sum || bits != want_bits || low != 1) {
      printf("limit %d: got %ld %x %d, expected %ld %x 1\n", w, sum, bits, low,
             want_sum, want_bits);
      return 1;
    }
    int ids = 0, n = 0;
#pragma omp target parallel num_threads(w) reduction(+ : ids) map(tofrom : n)
    {
      ids += omp_get_thread_num() + 1;
      if (omp_get_thread_num() == 0) n = omp_get_num_threads();
    }
    if (n != w || ids != n * (n + 1) / 2) {
      printf("%d of %d threads: got %d, expected %d\n", n, w, ids, n * (n + 1) / 2);
      return 1;
    }
  }
  return verdict();
}
