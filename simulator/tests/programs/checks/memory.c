// Accesses to memory that is not there, or not the thread's.
#include "../cases.h"

int table[THREADS];
#pragma omp declare target(table)

CASE(past_buffer) {
  int a[THREADS];
#pragma omp target parallel for num_threads(THREADS) map(from : a)
  for (int i = 0; i < THREADS; i++)
    a[i + bug] = i; // BUG past_buffer: out of bounds; write of 4 bytes at offset 512 of `a`; thread 127
  return a[THREADS - 1] == THREADS - 1;
}

CASE(before_buffer) {
  long a[4] = {7}, b = 0;
#pragma omp target map(a, b)
  b = a[-bug]; // BUG before_buffer: out of bounds; read; offset -8 of `a`
  return b == 7;
}

// Buffers of one size, of which some are present already, must not get each other's names.
CASE(named_among_others) {
  int first[8] = {1}, second[8] = {2}, third[8] = {3}, *section = second, got = 0;
#pragma omp target enter data map(to : first) nowait
#pragma omp taskwait
#pragma omp target map(got) map(to : first, section[0:8], third)
  got = first[0] + third[0] + section[8 * bug]; // BUG named_among_others: out of bounds; `section[0:8]`
  return got == 6;
}

CASE(past_variable) {
  int last = THREADS - 1, got = 0;
#pragma omp target map(got)
  {
    table[last + bug] = 5; // NVIDIA BUG past_variable: out of bounds; `table`
    got = table[last];
  }
  return got == 5;
}

CASE(past_shared) {
  int got = 0;
#pragma omp target parallel num_threads(THREADS) map(got)
  {
    SHARED(tile, THREADS);
    int id = omp_get_thread_num();
    tile[id + bug * 4096] = id; // BUG past_shared: out of bounds; shared memory
#pragma omp barrier
    if (id == 0)
      got = tile[THREADS - 1 - bug];
  }
  return got == THREADS - 1;
}

OPAQUE static void put(int *array, int index, int value) {
  array[index] = value; // NVIDIA BUG past_stack: out of bounds; stack
}

OPAQUE static int put_in_local(int index) {
  PRIVATE(local, 4);
  put(local, index, 9);
  return local[3];
}

CASE(past_stack) {
  int got = 0;
#pragma omp target map(got)
  got = put_in_local(3 + bug * 1000);
  return got == 9;
}

CASE(unmapped_pointer) {
  int value = 3, got = 0, *pointer = &value;
#pragma omp target data map(value) if (!bug)
#pragma omp target map(got)
  got = *pointer; // BUG unmapped_pointer: out of bounds; read of 4 bytes at address
  return got == 3;
}

CASE(misaligned) {
  int words[4] = {0};
#pragma omp target map(words)
  {
    int *word = (int *)((char *)words + 4 + bug);
    __atomic_fetch_add(word, 1, __ATOMIC_RELAXED); // BUG misaligned: misaligned; offset 5
  }
  return words[1] == 1;
}

CASE(freed_buffer) {
  int *buffer = omp_target_alloc(sizeof(int), 0), got = 0;
#pragma omp target is_device_ptr(buffer)
  *buffer = 4;
  if (bug)
    omp_target_free(buffer, 0);
#pragma omp target is_device_ptr(buffer) map(got)
  got = *buffer; // BUG freed_buffer: use after free; freed
  return got == 4;
}

OPAQUE static int use_block(int free_first, int free_twice) {
  int *block = (int *)(long)ON_NVIDIA(malloc(sizeof *block)), got;
  *block = 6;
  if (free_first)
    (void)ON_NVIDIA(free(block));
  got = *block; // NVIDIA BUG freed_block: use after free; malloc
  for (int i = 0; i <= free_twice; i++)
    (void)ON_NVIDIA(free(block)); // NVIDIA BUG freed_twice: invalid free; has been freed
  return got;
}

CASE(freed_block) {
  int got = 0;
#pragma omp target map(got)
  got = use_block(bug, 0);
  return got == 6;
}

CASE(freed_twice) {
  int got = 0;
#pragma omp target map(got)
  got = use_block(0, bug);
  return got == 6;
}

OPAQUE static int descend(int depth) {
  volatile int room[16];
  room[depth % 16] = 1;
  return depth ? descend(depth - 1) + room[depth % 16] : 0; // BUG recursion: stack overflow
}

CASE(recursion) {
  int got = 0;
#pragma omp target map(got)
  got = descend(bug ? 10000 : 10);
  return got == 10;
}

OPAQUE static int peek(int *pointer) {
  return *pointer; // BUG foreign_stack: another thread's stack; thread 70
}

OPAQUE static int share_local(int **slots, int bug) {
  int id = omp_get_thread_num();
  PRIVATE(local, 1);
  *local = id;
  slots[id] = local;
#pragma omp barrier
  int got = peek(slots[id == 70 && bug ? 0 : id]);
#pragma omp barrier
  return got;
}

CASE(foreign_stack) {
  int *slots[THREADS], got[THREADS];
#pragma omp target parallel num_threads(THREADS) map(alloc : slots) map(from : got)
  got[omp_get_thread_num()] = share_local(slots, bug);
  return got[70] == 70;
}

CASE(trap) {
  int got = 0;
#pragma omp target map(got)
  {
    if (bug)
      __builtin_trap(); // BUG trap: trap
    got = 1;
  }
  return got;
}
