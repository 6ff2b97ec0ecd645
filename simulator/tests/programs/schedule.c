// Prints the order in which warps took tickets, then exits with the number of its arguments.
#include <stdio.h>

int main(int argc, char **argv) {
  enum { THREADS = 4 * 256 };
  int next = 0, tickets[THREADS];
#pragma omp target teams distribute parallel for num_teams(4) map(next) map(from : tickets)
  for (int i = 0; i < THREADS; i++)
    tickets[i] = __atomic_fetch_add(&next, 1, __ATOMIC_RELAXED);
  for (int i = 0; i < THREADS; i += 64)
    printf("%d ", tickets[i]);
  for (int i = 1; i < argc; i++)
    printf("[%s]", argv[i]);
  return argc - 1;
}
