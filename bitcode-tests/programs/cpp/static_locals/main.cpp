// One thread of the GPU initializes a static local, and the others wait for it.
#include "check.h"
#include "count.h"

#pragma omp begin declare target
static int own_number() {
  static int number = next_number() + common_number();
  return number;
}
#pragma omp end declare target

int main() {
  require_device();
#pragma omp target teams num_teams(2) thread_limit(128)
#pragma omp parallel
  {
    CHECK(omp_get_num_threads() >= 64);
    EQUAL(omp_get_team_num() ? common_number() : common_number_elsewhere(), 1);
    EQUAL(own_number(), 3);
  }
#pragma omp target
  EQUAL(next_number(), 3);
  return verdict();
}
