// A race on the second of two arrays that a team shares.
#include <omp.h>

int main(void) {
  int got = 0;
#pragma omp target teams num_teams(1) map(got)
  {
    int before[128], row[128];
#pragma omp parallel num_threads(128)
    {
      int id = omp_get_thread_num();
      before[id] = row[id] = id;
      if (id == 1)
        got = row[got + 65] + before[got + 1];
    }
  }
  return got;
}
