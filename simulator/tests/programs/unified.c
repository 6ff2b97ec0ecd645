// Kernels use the host's heap, stack and constants with no `map`. The argument plants a fault.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#pragma omp requires unified_shared_memory

enum { N = 512 };

int main(int argc, char **argv) {
  const char *fault = argc > 1 ? argv[1] : "";
  int *heap = calloc(N, sizeof *heap), stack[N], *on_stack = stack, sum = 0;
  int *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  int period = strcmp(fault, "race") ? N : 1;
  char *text = "\3";
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for num_teams(4)
    for (int i = 0; i < N; i++)
      on_stack[i] = heap[i % period] += text[0] + page[i];
    if (!strcmp(fault, "unmapped"))
      mprotect(page, 4096, PROT_NONE);
    if (!strcmp(fault, "constant"))
      heap = (int *)((size_t)text & -4096);
  }
  for (int i = 0; i < N; i++)
    sum += stack[i];
  printf("%d\n", sum);
}
