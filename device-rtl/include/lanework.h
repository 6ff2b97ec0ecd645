// Operations across the lanes of a warp, for C and C++, at 32 or 64 lanes.
//
// A set of lanes is a 64-bit mask at either size. Exactly the lanes in `lanes` must call a function
// that takes it, all with the same mask. On the host, each thread is a warp of one lane.
#ifndef LANEWORK_H
#define LANEWORK_H

#include <stdint.h>

#ifdef _OPENMP
#include "lanework_tasks.h"
#endif

#pragma omp begin declare target

#if defined(__NVPTX__) || defined(__AMDGPU__)
#define LANEWORK_LINKED(declaration, on_host) declaration;
#else
#define LANEWORK_LINKED(declaration, on_host)                                                      \
  __attribute__((unused)) static inline declaration { on_host; }
#endif
#define LANEWORK_INLINE __attribute__((unused)) static inline

#ifdef __cplusplus
#define LANEWORK_OVERLOAD LANEWORK_INLINE
extern "C" {
#else
#define LANEWORK_OVERLOAD __attribute__((overloadable)) LANEWORK_INLINE
#endif

LANEWORK_LINKED(uint32_t lanework_warp_size(void), return 1)
LANEWORK_LINKED(uint32_t lanework_lane(void), return 0)
LANEWORK_LINKED(uint64_t lanework_lanes_below(void), return 0)
LANEWORK_LINKED(uint64_t lanework_lanes_above(void), return 0)

// Lanes that execute this call together. The caller is one of them.
LANEWORK_LINKED(uint64_t lanework_active_lanes(void), return 1)

// Waits for `lanes`, and orders memory among them.
LANEWORK_LINKED(void lanework_sync_lanes(uint64_t lanes), )

// Goes in a loop that spins until another thread of the team writes. On AMD, whose lanes cannot
// wait for each other, the other lanes of the warp run meanwhile.
LANEWORK_LINKED(void lanework_yield(void), )

// Those of `lanes` whose vote is not 0.
LANEWORK_LINKED(uint64_t lanework_ballot(uint64_t lanes, int vote), return vote != 0)

// The untyped forms of what follows. `lanework_reduce_64` has its result in the first lane only,
// and `combine` must be associative and commutative.
LANEWORK_LINKED(uint32_t lanework_shuffle_32(uint64_t lanes, uint32_t bits, uint32_t source),
                return bits)
LANEWORK_LINKED(uint64_t lanework_shuffle_64(uint64_t lanes, uint64_t bits, uint32_t source),
                return bits)
LANEWORK_LINKED(uint32_t lanework_shuffle_down_32(uint64_t lanes, uint32_t bits, uint32_t delta),
                return bits)
LANEWORK_LINKED(uint64_t lanework_shuffle_down_64(uint64_t lanes, uint64_t bits, uint32_t delta),
                return bits)
LANEWORK_LINKED(uint32_t lanework_reduce_32(uint64_t lanes, uint32_t bits,
                                            uint32_t combine(uint32_t, uint32_t)),
                return bits)
LANEWORK_LINKED(uint64_t lanework_reduce_64(uint64_t lanes, uint64_t bits,
                                            uint64_t combine(uint64_t, uint64_t)),
                return bits)

#ifdef __cplusplus
}
#endif

// Every lane of a full warp.
LANEWORK_INLINE uint64_t lanework_all_lanes(void) { return UINT64_MAX >> (64 - lanework_warp_size()); }

// T lanework_shuffle(lanes, T value, source): `value` as lane `source` holds it.
// T lanework_shuffle_down(lanes, T value, delta): the same, from the lane `delta` above the caller.
// The result is unspecified if that lane is not in `lanes`.
#define LANEWORK_SHUFFLE(NAME, T, BITS)                                                            \
  LANEWORK_OVERLOAD T NAME(uint64_t lanes, T value, uint32_t from) {                               \
    return __builtin_bit_cast(                                                                     \
        T, NAME##_##BITS(lanes, __builtin_bit_cast(uint##BITS##_t, value), from));                 \
  }

// T lanework_reduce_OP(lanes, T value): the values of `lanes` combined, in every one of them.
// The order of combining depends only on `lanes`.
#define LANEWORK_REDUCE(OP, COMBINED, T, TAG, BITS)                                                \
  LANEWORK_INLINE uint##BITS##_t lanework_##OP##_##TAG##_(uint##BITS##_t x, uint##BITS##_t y) {    \
    T a = __builtin_bit_cast(T, x), b = __builtin_bit_cast(T, y);                                  \
    return __builtin_bit_cast(uint##BITS##_t, COMBINED);                                           \
  }                                                                                                \
  LANEWORK_OVERLOAD T lanework_reduce_##OP(uint64_t lanes, T value) {                              \
    uint##BITS##_t bits = __builtin_bit_cast(uint##BITS##_t, value);                               \
    bits = lanework_reduce_##BITS(lanes, bits, lanework_##OP##_##TAG##_);                          \
    return __builtin_bit_cast(T, lanework_shuffle_##BITS(lanes, bits, __builtin_ctzll(lanes)));    \
  }

#define LANEWORK_NUMBER(T, TAG, BITS, SUM, PRODUCT)                                                \
  LANEWORK_SHUFFLE(lanework_shuffle, T, BITS)                                                      \
  LANEWORK_SHUFFLE(lanework_shuffle_down, T, BITS)                                                 \
  LANEWORK_REDUCE(add, SUM, T, TAG, BITS)                                                          \
  LANEWORK_REDUCE(mul, PRODUCT, T, TAG, BITS)                                                      \
  LANEWORK_REDUCE(min, b < a ? b : a, T, TAG, BITS)                                                \
  LANEWORK_REDUCE(max, b > a ? b : a, T, TAG, BITS)

// Sums and products wrap around.
#define LANEWORK_INTEGER(T, TAG, BITS)                                                             \
  LANEWORK_NUMBER(T, TAG, BITS, (uint##BITS##_t)a + b, (uint##BITS##_t)a * b)                      \
  LANEWORK_REDUCE(and, a & b, T, TAG, BITS)                                                        \
  LANEWORK_REDUCE(or, a | b, T, TAG, BITS)                                                         \
  LANEWORK_REDUCE(xor, a ^ b, T, TAG, BITS)

LANEWORK_INTEGER(int, i, 32)
LANEWORK_INTEGER(unsigned, u, 32)
LANEWORK_INTEGER(long, l, 64)
LANEWORK_INTEGER(unsigned long, ul, 64)
LANEWORK_INTEGER(long long, ll, 64)
LANEWORK_INTEGER(unsigned long long, ull, 64)
LANEWORK_NUMBER(float, f, 32, a + b, a * b)
LANEWORK_NUMBER(double, d, 64, a + b, a * b)

#undef LANEWORK_INTEGER
#undef LANEWORK_NUMBER
#undef LANEWORK_REDUCE
#undef LANEWORK_SHUFFLE
#undef LANEWORK_OVERLOAD
#undef LANEWORK_INLINE
#undef LANEWORK_LINKED

#pragma omp end declare target
#endif
