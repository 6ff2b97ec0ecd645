// Expressions for which a GPU's back end, left to itself, selects wrong instructions.
#include "check.h"

typedef unsigned long u64;
typedef _Float16 pair __attribute__((ext_vector_type(2)));

#pragma omp begin declare target
#define APART __attribute__((noinline)) static u64

APART masked_product(u64 x, u64 y) { return (x & 0xffffff) * (y & 0xffffff) + x; }
APART saturated(u64 x, u64 y) { return __builtin_elementwise_add_sat(x * y, (u64)(y % 3 == 0)); }
APART carried(u64 x, u64 y) { return x * y + (unsigned)y < x * y; }
APART swapped(u64 x, u64 y) { return __builtin_bswap64(x ^ y); }
APART short_zeros(u64 x, u64 y) { return (unsigned short)__builtin_clzg((unsigned short)x, -1); }
APART negative_zero(u64 x, u64 y) { return __builtin_bit_cast(unsigned, (pair){x % 8, -0.0}); }

APART word_of_ones(u64 x, u64 y) {
  u64 ones = ~(u64)(unsigned)x;
  for (int round = 0; round < (y & 3); round++)
    x = (x * y + round) | ones;
  return x;
}

APART byte_products(u64 x, u64 y) {
  unsigned left = x >> 24, right = y >> 8, sum = 0;
  for (int shift = 0; shift < 32; shift += 8)
    sum += (unsigned char)(left >> shift) * (unsigned char)(right >> shift);
  return sum;
}

APART sign_shift(u64 x, u64 y) {
  int mask = x;
  __builtin_assume(mask >= -1 && mask <= 0);
  return (int)((unsigned)mask << 31);
}

static void compute(int lane, u64 *out) {
  u64 x = (lane + 1) * 0x9e3779b97f4a7c15, y = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
  *out++ = masked_product(x, y), *out++ = saturated(x, y), *out++ = carried(x, y);
  *out++ = swapped(x, y), *out++ = short_zeros(x, y), *out++ = negative_zero(x, y);
  *out++ = word_of_ones(x, y), *out++ = byte_products(x, y), *out++ = sign_shift(-(x & 1), y);
}
#pragma omp end declare target

int main(void) {
  require_device();
  u64 got[64][9], expected[9];
#pragma omp target parallel for num_threads(64) map(from : got)
  for (int lane = 0; lane < 64; lane++)
    compute(lane, got[lane]);
  for (int lane = 0; lane < 64; lane++) {
    compute(lane, expected);
    for (int place = 0; place < 9; place++)
      EQUAL(got[lane][place] == expected[place] ? -1 : place, -1);
  }
  return verdict();
}
