// In an SPMD kernel the parallel level is valid from the first instruction: a region nested in
// the loop body is at level 2 in every warp, whatever an earlier kernel left in shared memory.
#include "check.h"
enum { N = 500 };

int main(void) {
  require_device();
  for (int launch = 0; launch < 3; launch++) {
    int outer[N], inner[N];
#pragma omp target teams distribute parallel for num_teams(3) thread_limit(96) map(from : outer, inner)
    for (int i = 0; i < N; i++) {
      EQUAL(omp_get_num_threads(), 96);
#pragma omp parallel
#pragma omp masked
      inner[i] = omp_get_level();
      outer[i] = omp_get_level();
    }
    for (int i = 0; i < N; i++)
      if (outer[i] != 1 || inner[i] != 2) {
        printf("iteration %d: got levels %d and %d, expected 1 and 2\n", i, outer[i], inner[i]);
        return 1;
      }
  }
  return verdict();
}
