// Checks the builtins of math, <complex.h>, conversions of 128 bits and snprintf against the host,
// and that a `simd` loop draws no warning.
#include "check.h"
#include <complex.h>
#include <string.h>

enum { COUNT = 4, MOST = 128, ROOM = 96 };

#define BOTH(name, ...) (*to++ = __builtin_##name(__VA_ARGS__), *to++ = __builtin_##name##f(__VA_ARGS__))
#define PARTS(z) (*to++ = creal(z), *to++ = cimag(z))

static void compute(int i, double *to, char *text) {
  double x = 0.3 + 0.125 * i, whole;
  BOTH(sin, 1e4 * x), BOTH(cos, x), BOTH(tan, x), BOTH(asin, x), BOTH(atan2, x, -2), BOTH(tanh, x);
  BOTH(exp, x), BOTH(exp2, x), BOTH(log, x), BOTH(log2, x), BOTH(log10, x), BOTH(pow, -x, i);
  BOTH(powi, -x, i - 2), BOTH(fmod, 1e6, i + 7), BOTH(erf, x), BOTH(cbrt, x), BOTH(hypot, x, i);
  BOTH(lround, -0.5 - i), BOTH(llrint, 0.5 + i), BOTH(ldexp, x, i);
  int power;
  *to++ = __builtin_frexp(9 * x, &power), *to++ = power;
  *to++ = __builtin_modf(-9 * x, &whole), *to++ = whole;

  double complex z = x - 0.7 * i * I;
  float complex w = z;
  *to++ = cabs(z), *to++ = cargf(w);
  PARTS(cexp(z)), PARTS(csqrt(-z)), PARTS(clog(z)), PARTS(cpow(z, z)), PARTS(ccos(z));
  PARTS(catan(z)), PARTS(cacosh(z)), PARTS(csinf(w)), PARTS(cpowf(w, w + 1));

  __int128 wide = (__int128)(i - 2) << 90 | 12345;
  *to++ = wide, *to++ = (float)wide, *to++ = (unsigned __int128)wide;
  *to++ = (long)((__int128)(-1e25 * x) % 1000003), *to++ = (long)((unsigned __int128)(1e30f * i) >> 50);

  *to++ = snprintf(text, 8, "%s", "cut after seven");
  *to++ = sprintf(text + 7, "%+04d %c %#lx %*.*f %-12g|%.3e", i, 'a' + i, -1L << i, 9, i, x, 1e-5 * x, x);
#pragma omp simd
  for (int k = 0; k < i; k++)
    to[k] = k + x;
}

int main(void) {
  require_device();
  static double got[COUNT][MOST], expected[MOST];
  static char text[COUNT][ROOM], expected_text[ROOM];
#pragma omp target teams distribute parallel for map(got, text)
  for (int i = 0; i < COUNT; i++)
    compute(i, got[i], text[i]);
  for (int i = 0; i < COUNT; i++) {
    compute(i, expected, expected_text);
    EQUAL(strcmp(text[i], expected_text), 0);
    for (int k = 0; k < MOST; k++) {
      // A value that a `float` holds has been computed in one, unless it is whole.
      double slack = expected[k] == (float)expected[k] ? 2e-6 : 1e-14;
      if (!(__builtin_fabs(got[i][k] - expected[k]) <= slack * __builtin_fabs(expected[k])))
        EQUAL(1000 * i + k, -1);
    }
  }
  return verdict();
}
