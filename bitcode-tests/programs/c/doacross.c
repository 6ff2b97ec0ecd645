// Iterations wait for those that they name, and not for any outside the loop nest.
#include "check.h"
enum { ROWS = 40, COLUMNS = 7 };

#pragma omp begin declare target
static void sweep(unsigned grid[ROWS][COLUMNS]) {
#pragma omp for ordered(2)
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i - 1, j + 1) depend(sink : i, j - 1)
      grid[i][j] += (i ? grid[i - 1][j] : 1) + (j ? 3 * grid[i][j - 1] : 0) +
                    (i && j + 1 < COLUMNS ? 5 * grid[i - 1][j + 1] : 0);
#pragma omp ordered depend(source)
    }
#pragma omp for ordered(1) schedule(dynamic)
  for (int i = ROWS - 4; i >= 0; i -= 2) {
#pragma omp ordered depend(sink : i + 2)
    grid[i][0] ^= grid[i + 2][0] * 7;
#pragma omp ordered depend(source)
  }
}
#pragma omp end declare target

int main(void) {
  require_device();
  static unsigned expected[ROWS][COLUMNS], grids[4][ROWS][COLUMNS];
  sweep(expected);
#pragma omp target teams num_teams(2) thread_limit(256) map(grids)
#pragma omp parallel
  {
    CHECK(omp_get_num_threads() >= 4);
    sweep(grids[omp_get_team_num()]);
  }
#pragma omp target map(grids)
  {
    STAY_GENERIC();
    sweep(grids[2]);
#pragma omp parallel num_threads(3)
    sweep(grids[3]);
  }
  for (int k = 0; k < 4; k++)
    for (int i = 0; i < ROWS * COLUMNS; i++)
      EQUAL(grids[k][i / COLUMNS][i % COLUMNS], expected[i / COLUMNS][i % COLUMNS]);
  return verdict();
}
