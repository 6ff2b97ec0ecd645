// Lanes of one warp nest to different depths, in the upper half of a wide warp too, and each sees
// its own level and ancestors on the way down and on the way back.
#include "check.h"
enum { THREADS = 100, DEEPEST = 10 };

#pragma omp begin declare target
static void check_place(int level, int thread, int size) {
  EQUAL(omp_get_level(), level);
  EQUAL(omp_get_active_level(), size > 1);
  EQUAL(omp_get_thread_num(), level == 1 ? thread : 0);
  EQUAL(omp_get_num_threads(), level == 1 ? size : 1);
  EQUAL(omp_get_ancestor_thread_num(0), 0);
  EQUAL(omp_get_ancestor_thread_num(1), thread);
  EQUAL(omp_get_team_size(1), size);
  EQUAL(omp_get_team_size(level), level == 1 ? size : 1);
  EQUAL(omp_get_team_size(level + 1), -1);
  EQUAL(omp_get_ancestor_thread_num(-1), -1);
}

// Returns the deepest level that it reached.
static int descend(int level, int goal, int thread, int size) {
  int reached = level;
  check_place(level, thread, size);
  if (level < goal) {
#pragma omp parallel
    {
      reached = descend(level + 1, goal, thread, size);
#pragma omp barrier
    }
  }
  check_place(level, thread, size);
  return reached;
}

static void patterns(int size) {
  int me = omp_get_thread_num();
  const int goals[] = {1 + me * 7 % DEEPEST, me % 64 >= 32 ? 3 : 1, me == 63 ? 4 : 1, 2};
  for (int k = 0; k < 4; k++)
    EQUAL(descend(1, goals[k], me, size), goals[k]);
}
#pragma omp end declare target

int main(void) {
  require_device();
#ifdef TOO_DEEP
#pragma omp target parallel num_threads(2)
  descend(1, 257, omp_get_thread_num(), 2);
#endif
#pragma omp target parallel num_threads(THREADS)
  patterns(THREADS);

  int threads = THREADS;
#pragma omp target teams num_teams(2) thread_limit(threads)
  {
    STAY_GENERIC();
#pragma omp parallel num_threads(THREADS)
    patterns(THREADS);
#pragma omp parallel if (0)
    patterns(1);
  }
  return verdict();
}
