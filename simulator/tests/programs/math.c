// The device's math library must agree with the host's to a few units in the last place. Its code
// is full of conversions, directed roundings, carries and approximate instructions.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define UNARY(F)                                                                                   \
  F(sin) F(cos) F(tan) F(asin) F(acos) F(atan) F(sinh) F(cosh) F(tanh) F(asinh) F(acosh) F(atanh)  \
  F(exp) F(exp2) F(expm1) F(log) F(log2) F(log10) F(log1p) F(logb) F(sqrt) F(cbrt) F(erf) F(erfc)  \
  F(tgamma) F(floor) F(ceil) F(trunc) F(round) F(rint) F(fabs)
#define BINARY(F)                                                                                  \
  F(pow) F(atan2) F(hypot) F(fmod) F(remainder) F(fdim) F(fmin) F(fmax) F(copysign) F(nextafter)

#define NAME(f) #f,
static const char *names[] = {UNARY(NAME) BINARY(NAME)};
enum { FUNCTIONS = sizeof names / sizeof *names, SAMPLES = 512, TOLERANCE = 12 };

static void evaluate(double x, double y, double *wide, float *narrow) {
#define ONE(name) *wide++ = name(x), *narrow++ = name##f((float)x);
#define TWO(name) *wide++ = name(x, y), *narrow++ = name##f((float)x, (float)y);
  UNARY(ONE) BINARY(TWO)
}

static double sample(void) {
  static const double special[] = {0, -0.0, 1, -1, 0.5, 2.5, INFINITY, -INFINITY, NAN, 1e-40, 1e-310, 1e30, 1e300};
  switch (lrand48() % 4) {
  case 0: return special[lrand48() % (sizeof special / sizeof *special)];
  case 1: return ldexp(drand48() - 0.5, lrand48() % 200 - 100);
  default: return (drand48() - 0.5) * (lrand48() % 2 ? 2 : 60);
  }
}

static int agree(double got, double expected, double epsilon, double smallest) {
  return got == expected || (isnan(got) && isnan(expected)) ||
         fabs(got - expected) <= TOLERANCE * fmax(fabs(expected) * epsilon, smallest);
}

int main(void) {
  static double x[SAMPLES], y[SAMPLES], wide[SAMPLES][FUNCTIONS];
  static float narrow[SAMPLES][FUNCTIONS];
  srand48(1);
  for (int i = 0; i < SAMPLES; i++)
    x[i] = sample(), y[i] = sample();
#pragma omp target teams distribute parallel for map(to : x, y) map(from : wide, narrow)
  for (int i = 0; i < SAMPLES; i++)
    evaluate(x[i], y[i], wide[i], narrow[i]);

  int wrong = 0;
  for (int i = 0; i < SAMPLES; i++) {
    double host_wide[FUNCTIONS];
    float host_narrow[FUNCTIONS];
    evaluate(x[i], y[i], host_wide, host_narrow);
    for (int f = 0; f < FUNCTIONS; f++)
      if (!agree(wide[i][f], host_wide[f], DBL_EPSILON, DBL_TRUE_MIN) ||
          !agree(narrow[i][f], host_narrow[f], FLT_EPSILON, FLT_TRUE_MIN))
        wrong += printf("%s(%a, %a) is %a and %a, not %a and %a\n", names[f], x[i], y[i], wide[i][f],
                        narrow[i][f], host_wide[f], host_narrow[f]);
  }
  return wrong || puts("ok") < 0;
}
