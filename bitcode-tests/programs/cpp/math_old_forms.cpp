// Before 2.23, glibc declared `int isnan(double)` and `int isinf(double)` in C++ too, and libstdc++
// adopted them. With such headers both sides return int for a double, and still agree.
#include <bits/c++config.h>
#undef _GLIBCXX_NO_OBSOLETE_ISINF_ISNAN_DYNAMIC
#define _GLIBCXX_HAVE_OBSOLETE_ISINF 1
#define _GLIBCXX_HAVE_OBSOLETE_ISNAN 1
extern "C" int isnan(double) noexcept;
extern "C" int isinf(double) noexcept;

#include "check.h"
#include <cmath>

// The sizes of the results, and then the answers.
template <class T> static int classify(T x) {
  int sizes = sizeof std::isnan(x) | sizeof std::isinf(x) << 4 | sizeof std::isfinite(x) << 8;
  return sizes << 4 | !std::isnan(x) | !std::isinf(x) << 1 | !std::isfinite(x) << 2 |
         !std::signbit(x) << 3;
}

int main() {
  require_device();
  static_assert(sizeof std::isnan(0.0) == sizeof(int) && sizeof std::isnan(0.0f) == sizeof(bool));
  double values[] = {0, -0.0, -3, 1e300, INFINITY, -INFINITY, NAN};
  int doubles[7], floats[7];
#pragma omp target map(to : values) map(from : doubles, floats)
  for (int i = 0; i < 7; i++)
    doubles[i] = classify(values[i]), floats[i] = classify(float(values[i]));
  for (int i = 0; i < 7; i++) {
    EQUAL(doubles[i], classify(values[i]));
    EQUAL(floats[i], classify(float(values[i])));
  }
  return verdict();
}
