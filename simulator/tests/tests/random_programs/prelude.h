// What every random program starts with.
#include <omp.h>
#include <stdio.h>

// Random expressions often compare a thing with itself, or with a bound that it cannot pass.
#pragma clang diagnostic ignored "-Wtautological-compare"
#pragma clang diagnostic ignored "-Wself-assign"

typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#define VECTOR(type, count) typedef type type##x##count __attribute__((ext_vector_type(count)))
VECTOR(u8, 4);
VECTOR(u16, 2);
VECTOR(u16, 4);
VECTOR(u32, 8);
VECTOR(f16, 2);
VECTOR(f32, 2);

struct __attribute__((packed)) Record {
  u8 tag;
  u32 word;
  i32 low : 5;
  u32 high : 19;
  u64 wide;
  i16 half;
};

enum { THREADS = 96, CELLS = 8 };

// Inlining without optimising would make huge stack frames.
#ifdef __OPTIMIZE__
#define HELPER static inline __attribute__((always_inline, unused))
#else
#define HELPER static __attribute__((unused))
#endif

#pragma omp begin declare target
HELPER u64 mix(u64 hash, u64 value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

#define DOT(name, part)                                                                            \
  HELPER u32 name(u32 a, u32 b, u32 sum) {                                                         \
    for (int shift = 0; shift < 32; shift += 8)                                                    \
      sum += (part)(a >> shift) * (part)(b >> shift);                                              \
    return sum;                                                                                    \
  }
DOT(dot4, u8)
DOT(signed_dot4, i8)

// The bits of a NaN differ between processors, and a conversion out of range is undefined.
#define REAL(real, bits)                                                                           \
  HELPER u64 bits_of_##real(real value) {                                                          \
    return value != value ? 1 : __builtin_bit_cast(bits, value);                                   \
  }                                                                                                \
  HELPER real real##_of_bits(bits word) {                                                          \
    real value = __builtin_bit_cast(real, word);                                                   \
    return value != value ? 1 : value;                                                             \
  }                                                                                                \
  HELPER real real##_within(real value, f32 low, f32 high) {                                       \
    return value >= low && value <= high ? value : 0;                                              \
  }
REAL(f16, u16)
REAL(f32, u32)
REAL(f64, u64)

#pragma omp end declare target
