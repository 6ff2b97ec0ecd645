// The four values that `statistics` reduces.
#pragma once
#include "native.h"

struct Summary {
  double sum, low, high;
  unsigned long long odd;
};

struct Summarize {
  DEVICE Summary operator()(double value) const {
    return {value, value, value, (unsigned long long)((long long)value & 1)};
  }
};

struct Merge {
  DEVICE Summary operator()(Summary a, Summary b) const {
    return {a.sum + b.sum, __builtin_fmin(a.low, b.low), __builtin_fmax(a.high, b.high),
            a.odd + b.odd};
  }
};

constexpr double NO_LOW = 1e9, NO_HIGH = -1e9;

inline int verdict_on_ramp(Summary got, unsigned size) {
  return verdict((got.sum != size * 7.5) + (got.odd != size / 2) + (got.low != 0) + (got.high != 15),
                 0);
}
