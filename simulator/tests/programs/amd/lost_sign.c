// Left to itself, clang 22.1 for gfx90a folds the widening into the operand of `v_floor_f32_sdwa`,
// and leaves that operand's SEXT bit clear, so the instruction reads a small positive number.
#include "bare.h"

#pragma omp begin declare target
__attribute__((noinline)) float floor_of_bits(int word) {
  return __builtin_floorf(__builtin_bit_cast(float, (int)(short)word));
}
#pragma omp end declare target

int main(int count, char **arguments) {
  CASE(negative, 1, 64, EXPECT(__builtin_isnan(floor_of_bits(0x8000 + lane)));)
  return 2;
}
