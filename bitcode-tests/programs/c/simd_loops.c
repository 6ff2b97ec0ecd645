// `simd` with each of its clauses. One thread runs the whole loop, so `loop_forms` has the cases
// with a team. The complex arithmetic is that of clang's <complex.h>, and must give the host's answers.
#include "check.h"
#include <complex.h>
#include <math.h>
#include <string.h>
enum { N = 37, SEEDS = 4, ANSWERS = 11 };

#pragma omp begin declare target
#pragma omp declare reduction(wider:int : omp_out = abs(omp_in) > abs(omp_out) ? omp_in : omp_out)

#pragma omp declare simd uniform(seed) linear(i)
static int mixed(int seed, int i) { return (seed + 11 * i) % 29 - 13; }

static void answer(long *out, int seed, double infinity) {
  long *bins = memset(out, 0, 4 * sizeof *out);
  _Alignas(16) int values[N], sums[N];
  int *cells = values, last = 0, step = 1, sum = 0, least = 99, widest = 0;
  double _Complex product = 1;
#pragma omp simd aligned(cells : 16) simdlen(4) safelen(8) linear(step : 2) lastprivate(last)
  for (int i = 0; i < N; i++)
    last = cells[i] = mixed(seed, i) + step % 3, step += 2;
#pragma omp simd collapse(2) reduction(+ : sum, bins[:4]) reduction(min : least)                   \
    reduction(wider : widest) reduction(* : product) if (seed % 2) order(concurrent)
  for (int row = 0; row < 6; row++)
    for (int column = 0; column < 6; column++) {
      int value = values[6 * row + column];
      sum += value, bins[value & 3]++, least = value < least ? value : least;
      widest = abs(value) > abs(widest) ? value : widest;
      product *= value % 5 ? I : 1 + I;
    }
#pragma omp simd reduction(inscan, + : sum)
  for (int i = 0; i < N; i++) {
    sum += values[i];
#pragma omp scan inclusive(sum)
    sums[i] = sum;
  }
  long digits = 0;
#pragma omp simd
  for (int i = 0; i < 9; i++)
#pragma omp ordered simd
    digits = 10 * digits + (values[i] & 7);

  double _Complex huge = __builtin_complex(infinity, infinity) * product, tiny = product / huge;
  float _Complex quotient = (float _Complex)product / (2 * I);
  int is_infinite = isinf(__real__ huge) || isinf(__imag__ huge);
  long answers[ANSWERS] = {last,   step,   sums[seed % N],   least,
                           widest, digits, bins[seed & 3],   __real__ product,
                           __imag__ product, 4 * __imag__ quotient, 2 * is_infinite + (tiny == 0)};
  for (int k = 0; k < ANSWERS; k++)
    out[k] = answers[k];
}
#pragma omp end declare target

int main(void) {
  require_device();
  long got[SEEDS][ANSWERS], expected[ANSWERS];
  double infinity = INFINITY;
#pragma omp target teams distribute map(from : got)
  for (int seed = 0; seed < SEEDS; seed++)
    answer(got[seed], seed, infinity);
  for (int seed = 0; seed < SEEDS; seed++) {
    answer(expected, seed, infinity);
    for (int k = 0; k < ANSWERS; k++)
      check_equal(got[seed][k], expected[k], 100 * seed + k);
  }
  return verdict();
}
