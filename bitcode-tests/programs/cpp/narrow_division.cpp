// Quotients and remainders of values that the compiler knows to be narrower than their type.
#include "check.h"

using u32 = unsigned;
using u64 = unsigned long;

#pragma omp begin declare target
#define INLINED __attribute__((always_inline)) static inline

// The low bits of a value. A negative count extends their sign.
template <int BITS> INLINED long low(int value) {
  if constexpr (BITS < 0)
    return int(u32(value) << (32 + BITS)) >> (32 + BITS);
  else
    return value & ((1 << BITS) - 1);
}

enum { FORMS = 5 };

template <class T, int ABOVE, int BELOW> __attribute__((noinline)) static long divide(int form, int x, int y) {
  typedef T Pair __attribute__((ext_vector_type(2)));
#define A T(low<ABOVE>(x))
#define B T(low<BELOW>(y))
  if (B == 0)
    return 0;
  switch (form) {
  case 0:
    return A / B;
  case 1:
    return A % B;
  case 2:
    return A / 255;
  case 3:
    return A / T(low<2>(~y) | 1) / B;
  default:
    return (Pair{A, T(x)} / Pair{B, 3})[x & 1];
  }
}

enum { VALUES = 12, CASES = VALUES * VALUES * FORMS };
static const int values[VALUES] = {1,         -1,       -3,       255,      -128,     -32768,
                                   -0x800000, 0xfffffe, 0xe3170d, 0x000c32, 0x7fff7f, -0x7fffffff - 1};

template <class T, int ABOVE, int BELOW> static long result(int at) {
  return divide<T, ABOVE, BELOW>(at / (VALUES * VALUES), values[at / VALUES % VALUES], values[at % VALUES]);
}
#pragma omp end declare target

template <class T, int ABOVE, int BELOW> static void compare() {
  long got[CASES];
#pragma omp target parallel for map(from : got)
  for (int at = 0; at < CASES; at++)
    got[at] = result<T, ABOVE, BELOW>(at);
  for (int at = 0; at < CASES; at++)
    EQUAL(got[at], (result<T, ABOVE, BELOW>(at)));
}

template <class T> static void compare_widths() {
  compare<T, -8, -8>();
  compare<T, -16, 8>();
  compare<T, -24, -24>();
  compare<T, 24, 24>();
}

int main() {
  require_device();
  compare_widths<int>();
  compare_widths<u32>();
  compare_widths<long>();
  compare_widths<u64>();
  compare<long, -32, -32>();
  return verdict();
}
