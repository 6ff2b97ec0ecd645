// The vendors' math libraries against the host's, which works in long double.
#include <float.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>

// Each function with its arguments and its tolerance in units in the last place. These are
// OpenCL's bounds, except that roots and quotients must be exact to the last digit.
#define FUNCTIONS(F)                                                                               \
  F(sqrt, (x), 0.501) F(cbrt, (x), 2) F(hypot, (x, y), 4) F(fma, (x, y, x), 0.501)                 \
  F(sin, (x), 4) F(cos, (x), 4) F(tan, (x), 5) F(asin, (x), 4) F(acos, (x), 4) F(atan, (x), 5)     \
  F(atan2, (x, y), 6) F(sinh, (x), 4) F(cosh, (x), 4) F(tanh, (x), 5) F(asinh, (x), 4)             \
  F(acosh, (x), 4) F(atanh, (x), 5) F(exp, (x), 3) F(exp2, (x), 3) F(expm1, (x), 3)                \
  F(log, (x), 3) F(log2, (x), 3) F(log10, (x), 3) F(log1p, (x), 2) F(pow, (x, y), 16)              \
  F(erf, (x), 16) F(erfc, (x), 16) F(tgamma, (x < 0 ? -x : x), 16)                                 \
  F(lgamma, (x < 3 ? 4 : x), 16) F(fmod, (x, y), 0) F(remainder, (x, y), 0) F(fdim, (x, y), 0.501) \
  F(ldexp, (x, i - 150), 0.5) F(logb, (x), 0) F(round, (x), 0) F(rint, (x), 0) F(floor, (x), 0)    \
  F(ceil, (x), 0) F(trunc, (x), 0) F(fmin, (x, y), 0) F(fmax, (x, y), 0)                           \
  F(quotient, (x, y), 0.501) F(mantissa, (x), 0)

#define quotient(x, y) ((x) / (y))
#define quotientf quotient
#define quotientl quotient
#define mantissa(x) frexp(x, &(int){0})
#define mantissaf(x) frexpf(x, &(int){0})
#define mantissal(x) frexpl(x, &(int){0})

#define NUMBER(name, arguments, tolerance) name##_index,
enum { FUNCTIONS(NUMBER) COUNT, SAMPLES = 320 };

static unsigned long state = 1;

static double uniform(void) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 11) * 0x1p-53;
}

// Special values, then ordinary ones, then ones from the whole range and below it.
static double sample(int index, int least_exponent, int greatest_exponent) {
  static const double special[] = {0, -0.0, 1, -1, 0.5, 2.5, INFINITY, -INFINITY, NAN};
  double signed_unit = 2 * uniform() - 1;
  if (index < 9)
    return special[index];
  if (index % 3)
    return ldexp(signed_unit, index % 8);
  return ldexp(signed_unit, least_exponent + uniform() * (greatest_exponent - least_exponent));
}

static int failures;

static void compare(const char *name, double x, double y, long double got, long double exact,
                    long double rounded, int digits, int least_exponent, double tolerance) {
  if (got == rounded || (got != got && rounded != rounded))
    return;
  int exponent = __builtin_isfinite(exact) && exact != 0 ? ilogbl(exact) + 1 : least_exponent;
  long double unit = ldexpl(1, (exponent > least_exponent ? exponent : least_exponent) - digits);
  if (!(fabsl(got - exact) <= tolerance * unit) && failures++ < 20)
    printf("%s(%a, %a) is %La, not %La\n", name, x, y, got, exact);
}

#define ON_DEVICE(name, arguments, tolerance)                                                      \
  {                                                                                                \
    double x = wide[0][i], y = wide[1][i];                                                         \
    (void)y, wide_results[name##_index][i] = name arguments;                                       \
  }                                                                                                \
  {                                                                                                \
    float x = narrow[0][i], y = narrow[1][i];                                                      \
    (void)y, narrow_results[name##_index][i] = name##f arguments;                                  \
  }

#define ON_HOST(name, arguments, tolerance)                                                        \
  {                                                                                                \
    long double x = wide[0][i], y = wide[1][i], exact = name##l arguments;                         \
    compare(#name, x, y, wide_results[name##_index][i], exact, (double)exact, DBL_MANT_DIG,        \
            DBL_MIN_EXP, tolerance);                                                               \
  }                                                                                                \
  {                                                                                                \
    long double x = narrow[0][i], y = narrow[1][i], exact = name##l arguments;                     \
    compare(#name "f", x, y, narrow_results[name##_index][i], exact, (float)exact, FLT_MANT_DIG,   \
            FLT_MIN_EXP, tolerance);                                                               \
  }

int main(void) {
  static double wide[2][SAMPLES], wide_results[COUNT][SAMPLES];
  static float narrow[2][SAMPLES], narrow_results[COUNT][SAMPLES];
  for (int i = 0; i < SAMPLES; i++)
    for (int operand = 0; operand < 2; operand++) {
      // The first 81 samples pair the special values in every way.
      int index = i >= 81 ? i + operand * (i % 2) : operand ? i / 9 : i % 9;
      wide[operand][i] = sample(index, DBL_MIN_EXP - DBL_MANT_DIG, DBL_MAX_EXP);
      narrow[operand][i] = sample(index, FLT_MIN_EXP - FLT_MANT_DIG, FLT_MAX_EXP);
    }

  int on_host = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(64)                     \
    map(to : wide, narrow) map(from : wide_results, narrow_results) map(on_host)
  for (int i = 0; i < SAMPLES; i++) {
    FUNCTIONS(ON_DEVICE)
    if (omp_is_initial_device())
      on_host = 1;
  }

  for (int i = 0; i < SAMPLES; i++) {
    FUNCTIONS(ON_HOST)
  }
  puts(failures || on_host ? "wrong" : "ok");
  return failures || on_host;
}
