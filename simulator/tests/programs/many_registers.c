// Prints the size of a team that asks for 1,024 threads, with a kernel of many registers.
#include <omp.h>
#include <stdio.h>

enum { LIVE = 100 };

int main(int argc, char **argv) {
  static int values[LIVE];
  int threads = 0, wanted = 1024 * argc;
#pragma omp target teams num_teams(1) thread_limit(wanted) map(values, threads)
#pragma omp parallel
  if (omp_get_thread_num() == 0) {
    int kept[LIVE];
#pragma unroll
    for (int i = 0; i < LIVE; i++)
      kept[i] = ((volatile int *)values)[i];
#pragma unroll
    for (int i = 0; i < LIVE; i++)
      ((volatile int *)values)[i] = kept[LIVE - 1 - i];
    threads = omp_get_num_threads();
  }
  printf("%d\n", threads);
}
