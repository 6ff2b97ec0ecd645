// The types and helpers of generated programs. It includes little, so that they compile quickly.
#include <omp.h>
#include <stdio.h>

#pragma clang diagnostic ignored "-Wunused-variable"
#pragma clang diagnostic ignored "-Wunused-but-set-variable"
#pragma clang diagnostic ignored "-Wunused-but-set-parameter"
// clang warns of its own arithmetic for a collapsed loop that is empty.
#pragma clang diagnostic ignored "-Wdivision-by-zero"

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long;
using Array = u32[4];

struct Record {
  u32 key, rest[3];
  u64 total;
};

// Only a constructor sets the seal, so `digest` shows a copy that was never constructed.
struct Sealed {
  u32 value, seal;
  Sealed(u32 value = 0) : value(value), seal(0x5ea1) {}
  Sealed(const Sealed &other) : value(other.value), seal(0x5ea1) {}
  void operator=(const Sealed &other) { value = other.value; }
  ~Sealed() { seal = 0; }
};

inline Record make_record(u32 x) { return {x, {x + 1, x + 2, x + 3}, u64(x) << 20}; }

inline void fill(Array &array, u32 x) {
  for (int i = 0; i < 4; i++)
    array[i] = x + i;
}

inline u32 digest(u64 x) { return u32(x) + u32(x >> 32); }
inline u32 digest(const Sealed &x) { return x.value + x.seal; }
template <int N> u32 digest(const u32 (&array)[N]) {
  u32 sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 5 + array[i];
  return sum;
}
inline u32 digest(const Record &x) { return x.key + digest(x.rest) + digest(x.total); }

inline void add(Sealed &out, const Sealed &in) { out.value += in.value; }
inline void add(Record &out, const Record &in) {
  out.key += in.key;
  out.rest[1] += in.rest[1];
  out.total += in.total;
}

template <class T> void lower(T &out, const T &in) { out = in < out ? in : out; }
inline void lower(Sealed &out, const Sealed &in) { lower(out.value, in.value); }
inline void lower(Record &out, const Record &in) {
  lower(out.key, in.key);
  lower(out.rest[1], in.rest[1]);
  lower(out.total, in.total);
}

#pragma omp declare reduction(sum : Record : add(omp_out, omp_in)) initializer(omp_priv = Record{})
#pragma omp declare reduction(sum : Sealed : add(omp_out, omp_in))
#pragma omp declare reduction(least : u32, Record, Sealed : lower(omp_out, omp_in))                \
    initializer(omp_priv = omp_orig)

// Hides from the optimizer which function is called.
template <class F> F *opaque(F *function) {
  F *volatile hidden = function;
  return hidden;
}

// The plugin does not convert a kernel whose sequential code has assembly that may do anything.
inline void stay_generic() { asm volatile("" ::: "memory"); }

inline int team() { return omp_get_team_num(); }
inline int teams() { return omp_get_num_teams(); }
inline int thread() { return omp_get_thread_num(); }
inline int threads() { return omp_get_num_threads(); }

// A set of values, with a bit for each hash. It is the same however many threads note a value.
#pragma omp begin declare target
inline u32 noted[512];
#pragma omp end declare target

inline void note(u32 value) {
  u32 hash = value * 2654435761u >> 18;
#pragma omp atomic
  noted[hash / 32] |= 1u << hash % 32;
}

// The serial versions have one team of one thread, and a set of their own.
namespace serial {
inline int team() { return 0; }
inline int teams() { return 1; }
inline int thread() { return 0; }
inline int threads() { return 1; }

inline u32 noted[512];

inline void note(u32 value) {
  u32 hash = value * 2654435761u >> 18;
  noted[hash / 32] |= 1u << hash % 32;
}

// The serial meaning of a private copy: the variable gets its value back at the end of the block.
template <class T> struct Restore {
  T &variable;
  char bytes[sizeof(T)];
  Restore(T &variable) : variable(variable) { __builtin_memcpy(bytes, &variable, sizeof(T)); }
  ~Restore() { __builtin_memcpy((void *)&variable, bytes, sizeof(T)); }
};
} // namespace serial

// The words of the variables that a kernel leaves.
struct Results {
  struct {
    const char *name;
    u32 place, value;
  } words[2048];
  int count = 0;

  void record(const char *name, const void *variable, u32 size) {
    for (u32 at = 0; at < size; at += 4) {
      u32 value = 0;
      __builtin_memcpy(&value, (const char *)variable + at, size < 4 ? size : 4);
      words[count++] = {name, at / 4, value};
    }
  }
};

#define RECORD(variable) results.record(#variable, &variable, sizeof(variable))

using Kernel = void(int zero, Results &);

inline bool agree(const char *name, Kernel *kernel, Kernel *meaning, int zero) {
  Results got, expected;
  kernel(zero, got);
#pragma omp target update from(noted)
  got.record("noted", noted, sizeof(noted));
  meaning(zero, expected);
  expected.record("noted", serial::noted, sizeof(noted));
  int wrong = 0;
  for (int i = 0; i < got.count; i++) {
    auto [variable, place, value] = got.words[i];
    if (value != expected.words[i].value && wrong++ < 4)
      printf("wrong result: in %s, word %u of %s is %u, not %u\n", name, place, variable, value,
             expected.words[i].value);
  }
  return !wrong;
}

// The compiler cannot know that `argc - 1` is 0.
#define CHECK(kernel)                                                                              \
  if (!agree(#kernel, kernel, serial::kernel, argc - 1))                                           \
  return 1
