// Teams that have no iteration read `omp_orig` too, so the result has to wait for them.
#include "check.h"

typedef struct {
  int value, at;
} Peak;

#pragma omp declare reduction(higher:Peak : omp_out = omp_in.value > omp_out.value ? omp_in : omp_out) \
    initializer(omp_priv = omp_orig)

int main(int argc, char **argv) {
  require_device();
  for (int n = argc; n < 1000; n *= 17) {
    Peak peak = {-1, -1};
#pragma omp target teams distribute parallel for num_teams(9) reduction(higher : peak)
    for (int i = 0; i < n; i++)
      if (n - abs(i - n / 2) > peak.value)
        peak = (Peak){n - abs(i - n / 2), i};
    EQUAL(peak.at, n / 2);
  }
  return verdict();
}
