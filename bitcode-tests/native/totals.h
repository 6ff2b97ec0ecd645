// The results of `statistics`, in a form to which each block can add its own atomically.
#pragma once
#include "summary.h"

// NVIDIA has no atomic minimum of doubles. This turns their bits into integers of the same order,
// and back.
#define ORDERED(bits) ((bits) ^ (((bits) >> 63) & 0x7fffffffffffffff))

struct Totals {
  double sum = 0;
  long long low = INT64_MAX, high = INT64_MIN;
  unsigned long long odd = 0;

  static DEVICE long long key(double value) {
    long long bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return ORDERED(bits);
  }

  static double value_of(long long key) {
    double value;
    key = ORDERED(key);
    __builtin_memcpy(&value, &key, sizeof value);
    return value;
  }

  DEVICE void add(Summary block) {
    atomic_add(&sum, block.sum);
    atomic_add(&odd, block.odd);
    atomic_min(&low, key(block.low));
    atomic_max(&high, key(block.high));
  }

  Summary summary() const { return {sum, value_of(low), value_of(high), odd}; }
};
