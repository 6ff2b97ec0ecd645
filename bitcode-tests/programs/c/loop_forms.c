// The other spellings of a parallel loop: `loop`, `simd`, `collapse` and `nowait`. clang makes
// `target simd` an SPMD kernel of one thread, whose loop is at level 0.
#include "check.h"
enum { ROWS = 13, COLUMNS = 29, N = ROWS * COLUMNS, TOTAL = N * (N - 1) / 2, THREADS = 48 };

#define FLAT for (int i = 0; i < N; i++)
#define SQUARE                                                                                     \
  for (int row = 0; row < ROWS; row++)                                                             \
    for (int column = 0; column < COLUMNS; column++)

int main(void) {
  require_device();
  long sum = 0;
  int last = 0, forms = 0, seen[N] = {};

#pragma omp target teams loop num_teams(3) thread_limit(THREADS) reduction(+ : sum) collapse(2)
  SQUARE sum += row * COLUMNS + column;
  EQUAL(sum, ++forms * TOTAL);

#pragma omp target parallel loop num_threads(THREADS) reduction(+ : sum)
  FLAT sum += i * (omp_get_num_threads() == THREADS);
  EQUAL(sum, ++forms * TOTAL);

#pragma omp target teams distribute parallel for simd num_teams(3) thread_limit(THREADS)           \
    reduction(+ : sum) schedule(simd : static, 3)
  FLAT sum += i * (omp_get_num_threads() == THREADS);
  EQUAL(sum, ++forms * TOTAL);

#pragma omp target teams distribute simd num_teams(5) reduction(+ : sum) lastprivate(last) map(last)
  FLAT sum += last = i + omp_get_level();
  EQUAL(sum, ++forms * TOTAL);
  EQUAL(last, N - 1);

#pragma omp target simd reduction(+ : sum) map(sum)
  FLAT sum += i * omp_get_num_threads();
  EQUAL(sum, ++forms * TOTAL);

  // Two static loops of one length give each thread the same iterations, so need no barrier.
#pragma omp target parallel num_threads(THREADS) map(seen, sum)
  {
#pragma omp for schedule(static) nowait
    FLAT seen[i] = i * (omp_get_num_threads() == THREADS);
#pragma omp for schedule(static) reduction(+ : sum)
    FLAT sum += seen[i];
    EQUAL(sum, (forms + 1) * TOTAL);
  }
  return verdict();
}
