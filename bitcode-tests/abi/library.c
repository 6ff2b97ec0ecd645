// Makes clang declare every function of the C library's side of the runtime. Never linked.
#include <assert.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma omp begin declare target
struct Odd {
  char bytes[5];
};

void *functions[] = {
    abort,  abs,    fflush, fprintf, fputc,  fputs,   free,    labs,     llabs,   malloc,
    memchr, memcmp, memcpy, memmove, memset, putc,    putchar, puts,     strcat,  strchr,
    strcmp, strcpy, strlen, strncmp, strncpy, strnlen, vfprintf,
#ifdef __AMDGPU__
    printf, vprintf,
#endif
};

#pragma clang diagnostic ignored "-Watomic-alignment"
void calls(struct Odd *odd, double _Complex *z, float _Complex *w) {
  assert(odd);
  __atomic_load(odd, odd + 1, __ATOMIC_RELAXED);
  __atomic_store(odd, odd + 1, __ATOMIC_RELAXED);
  __atomic_exchange(odd, odd + 1, odd + 2, __ATOMIC_RELAXED);
  __atomic_compare_exchange(odd, odd + 1, odd + 2, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  z[0] = z[1] * z[2] / z[3];
  w[0] = w[1] * w[2] / w[3];
#pragma omp error at(execution)
}
#pragma omp end declare target
