// Faults that a run can go on from. With an argument, the region runs on the host.
#include <stdio.h>

int main(int argc, char **argv) {
  int sum = 0, never_sent = 0, odd = 0, half[64];
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for num_teams(2) if (target : argc == 1) map(sum)
    for (int i = 0; i < 512; i++)
      (&sum)[i / (512 * argc)] += i;
  }
#pragma omp target if (argc == 1) map(alloc : never_sent) map(odd) map(from : half)
  {
    for (int i = 0; i < (never_sent & 1); i++)
      *(volatile int *)&odd = 1;
    for (int i = 0; i < 32; i++)
      half[i] = i;
  }
  puts("the end");
}
