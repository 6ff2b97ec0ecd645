// Every nested parallel region raises the level by one, active or not; ancestor
// queries describe the enclosing teams; an inner reduction involves only the inner
// team; and the outer values are back in force when the inner region ends.
#include "check.h"

int main(void) {
  require_device();
#pragma omp target
  {
    EQUAL(omp_get_level(), 0);
    for (int round = 0; round < 3; round++) {
#pragma omp parallel num_threads(5 + 16 * round)
      {
        int me = omp_get_thread_num(), n = omp_get_num_threads();
        EQUAL(n, 5 + 16 * round);
        if (me % 3 != 1) { // only some threads go deeper
          int sum = me, inner = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
          {
            int you = omp_get_thread_num(), m = omp_get_num_threads();
            if (you == 0) inner = m;
            sum += 10;
            EQUAL(omp_get_level(), 2);
            EQUAL(omp_get_active_level(), (n > 1) + (m > 1));
            EQUAL(omp_in_parallel() != 0, n > 1 || m > 1);
#pragma omp parallel if (0)
            {
              EQUAL(omp_get_level(), 3);
              EQUAL(omp_get_num_threads(), 1);
              EQUAL(omp_get_ancestor_thread_num(1), me);
              EQUAL(omp_get_ancestor_thread_num(2), you);
              EQUAL(omp_get_team_size(0), 1);
              EQUAL(omp_get_team_size(1), n);
              EQUAL(omp_get_team_size(2), m);
              EQUAL(omp_get_team_size(4) == -1, 1);
              EQUAL(omp_get_ancestor_thread_num(4) == -1, 1);
            }
          }
          EQUAL(sum, me + 10 * inner);
        }
        EQUAL(omp_get_level(), 1);
        EQUAL(omp_get_thread_num(), me);
        EQUAL(omp_get_num_threads(), n);
      }
    }
  }
  return verdict();
}
