// With no clause, a reduction gets whole teams of at least 128 threads, and no more than can leave
// their results at once. One with more teams than that still takes each team's part, in a fixed order.
#include "check.h"

int main(void) {
  require_device();
  for (int n = 1000; n <= 200000; n *= 200) {
    int teams = 0, threads = 0;
    long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(teams, threads)
    for (int i = 0; i < n; i++) {
      sum += i;
      if (i == 0)
        teams = omp_get_num_teams(), threads = omp_get_num_threads();
    }
    EQUAL(sum, n * (n - 1L) / 2);
    CHECK(threads >= 128 && teams <= 1024 && teams <= (n + threads - 1) / threads);
  }

  enum { TEAMS = 1100 };
  float sums[2] = {};
  for (int round = 0; round < 2; round++) {
    float sum = 0;
    long numbers = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(1) reduction(+ : sum, numbers)
    sum += 1.0f / (1 + omp_get_team_num()), numbers += omp_get_team_num();
    EQUAL(numbers, TEAMS * (TEAMS - 1) / 2);
    sums[round] = sum;
  }
  CHECK(sums[0] == sums[1] && sums[0] > 7.57 && sums[0] < 7.59);
  return verdict();
}
