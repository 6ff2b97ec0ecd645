// The C library's small functions, and complex arithmetic in a file with no complex header, give
// the host's answers.
#include "check.h"
#include <math.h>
#include <string.h>

enum { VALUES = 7, CASES = VALUES * VALUES, ANSWERS = 24 };

#pragma omp begin declare target
static int sign(int number) { return (number > 0) - (number < 0); }

#define CLASS(x) (!!isnan(x) | !!isinf(x) << 1 | !!isfinite(x) << 2 | !!signbit(x) << 3)
// Libraries differ in a quotient's last digits, and in the sign of its zeros and NaNs.
#define PART(x) (isnan(x) ? 1 : isinf(x) ? CLASS(x) : 16 * (int)((x) * 1000))
#define WHOLE(z) (PART(__real__(z)) * 1000003l + PART(__imag__(z)))

static void answer(long *out, const double *values, const char *text, int i) {
  double x = values[i % VALUES], y = values[i / VALUES];
  _Static_assert(_Generic(isnan(x), int: 1) && _Generic(isinf((float)x), int: 1), "C has int");
  *out++ = CLASS(x);
  *out++ = CLASS((float)x);
  double _Complex z = __builtin_complex(x, y), w = __builtin_complex(y, 2.0);
  float _Complex u = z, v = w;
  double _Complex results[] = {z * w, z / w, w / z, u * v, u / v, v / u};
  for (int k = 0; k < 6; k++)
    *out++ = WHOLE(results[k]);

  const char *left = text + i % VALUES, *right = text + i / VALUES, *found;
  *out++ = strlen(left);
  *out++ = strnlen(left, i / 4);
  *out++ = sign(strcmp(left, right));
  *out++ = sign(strncmp(left, right, 2));
  *out++ = sign(memcmp(left, right, i % 5));
  *out++ = (found = strchr(left, text[i % 12])) ? found - text : -1;
  *out++ = (found = strrchr(left, text[i % 12])) ? found - text : -1;
  *out++ = (found = memchr(left, text[i % 12], 3)) ? found - text : -1;
  *out++ = abs(20 - i) + labs(9l - i) + llabs(-1ll * i);

  char *buffer = memset(out, '#', 7 * sizeof *out);
  strcat(strcpy(buffer, left), right);
  strncpy(buffer + 24, left, i % 16);
  // Through pointers, as the compiler expands a plain call itself.
  void *(*volatile copy)(void *, const void *, size_t) = memcpy;
  copy(buffer + 40, text, i % 12);
  copy = memmove;
  copy(buffer + 40 + i % 3, buffer + 41, 9);
}
#pragma omp end declare target

int main(void) {
  require_device();
  double values[VALUES] = {0.0, -0.0, 1.5, -7, INFINITY, -INFINITY, NAN};
  char text[] = "abab\351ab\0xyz";
  long got[CASES][ANSWERS], expected[ANSWERS];
#pragma omp target parallel for map(to : values, text) map(from : got)
  for (int i = 0; i < CASES; i++)
    answer(got[i], values, text, i);
  for (int i = 0; i < CASES; i++) {
    answer(expected, values, text, i);
    for (int k = 0; k < ANSWERS; k++)
      check_equal(got[i][k], expected[k], 100 * i + k);
  }
  return verdict();
}
