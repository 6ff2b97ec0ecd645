// `distribute parallel for` runs every iteration when its region has one thread.
#include "check.h"
enum { N = 100, ROUNDS = 3 };

int main(int argc, char **argv) {
  require_device();
  int hits[N] = {0}, sum = 0, never = argc > 5;
#pragma omp target teams num_teams(3) map(hits) reduction(+ : sum)
  {
    STAY_GENERIC();
#pragma omp distribute parallel for num_threads(on_device(1))
    for (int i = 0; i < N; i++)
      hits[i] += 1;
#pragma omp distribute parallel for if (never) reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += i;
#pragma omp distribute parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += 1;
  }
  EQUAL(sum, N * (N - 1) / 2 + N);

#pragma omp target teams distribute parallel for if (parallel : never) schedule(static, 7) map(hits)
  for (int i = 0; i < N; i++)
    hits[i] += 1;
#pragma omp target teams distribute parallel for num_threads(1) dist_schedule(static, 9) map(hits)
  for (int i = 0; i < N; i++)
    hits[i] += 1;
  for (int i = 0; i < N; i++)
    EQUAL(hits[i], ROUNDS);
  return verdict();
}
