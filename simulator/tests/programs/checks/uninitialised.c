// Values that were never written may be copied, but must not decide anything.
#include "../cases.h"

// A call keeps a branch from becoming a selection.
OPAQUE static void mark(int *place) { *place = 1; }

CASE(shared_branch) {
  int marked = 0;
#pragma omp target parallel num_threads(THREADS) map(marked)
  {
    SHARED(flags, THREADS);
    int id = omp_get_thread_num();
    if (id != 100 || !bug)
      flags[id] = id == 100;
#pragma omp barrier
    if (flags[id ^ 64]) // BUG shared_branch: uninitialised; a branch; shared memory; thread 36
      mark(&marked);
  }
  return marked;
}

OPAQUE static void fill(int *array, int count) {
  for (int i = 0; i < count; i++)
    array[i] = i;
}

OPAQUE static void mark_last(int *out, int count) {
  PRIVATE(index, 4);
  fill(index, count);
  out[index[3] & 3] = 1; // BUG stack_address: uninitialised; an address; stack
}

CASE(stack_address) {
  int out[4] = {0};
#pragma omp target map(out)
  mark_last(out, 4 - bug);
  return out[3];
}

OPAQUE static void decide(int write, int *marked) {
  PRIVATE(value, 1);
  if (write)
    *value = 1;
  if (*value) // BUG stale_frame: uninitialised; a branch; stack
    mark(marked);
}

// The first call leaves the right value where the second one looks.
CASE(stale_frame) {
  int marked = 0;
#pragma omp target map(marked)
  {
    decide(1, &marked);
    decide(!bug, &marked);
  }
  return marked;
}

CASE(buffer_never_copied) {
  int flag = 1, marked = 0;
#pragma omp target data map(alloc : flag)
  {
#pragma omp target update to(flag) if (!bug)
#pragma omp target map(flag, marked)
    if (flag) // BUG buffer_never_copied: uninitialised; a branch; `flag`
      mark(&marked);
  }
  return marked;
}

struct Padded {
  char tag;
  unsigned written : 3, unwritten : 5;
  long value;
};

OPAQUE static void build(struct Padded *to) {
  struct Padded item;
  item.tag = 1;
  item.written = 5;
  item.value = 2;
  *to = item;
}

CASE(bit_field) {
  int marked = 0;
#pragma omp target map(marked)
  {
    struct Padded copy;
    build(&copy);
    unsigned field = bug ? copy.unwritten : copy.written;
    if (field == 5 && copy.tag + copy.value == 3) // BUG bit_field: uninitialised; a branch
      mark(&marked);
  }
  return marked;
}

// Lanes 0 to 15 call this, and each reads `source`.
OPAQUE static int read_lane(int value, int source) {
#ifdef __AMDGCN__
  return __builtin_amdgcn_ds_bpermute(4 * source, value);
#else
  return ON_NVIDIA(__nvvm_shfl_sync_idx_i32(0xffff, value, source, 31));
#endif
}

CASE(absent_source) {
  int marked = 0;
#pragma omp target parallel num_threads(THREADS) map(marked)
  {
    int id = omp_get_thread_num();
    if (id < 16) {
      int got = read_lane(id, id + 1);
      if (id == 14 + bug && got == 15) // BUG absent_source: uninitialised; thread 15
        mark(&marked);
    }
  }
  return marked;
}
