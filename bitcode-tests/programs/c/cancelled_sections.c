// A list of sections with a cancellation point does not wait, so on AMD its team keeps all its threads.
#include "check.h"
enum { THREADS = 70 };

int main(void) {
  require_device();
  int threads = 0;
#pragma omp target parallel num_threads(THREADS) map(threads)
  {
#pragma omp sections
    {
      {
#pragma omp cancel sections
        CHECK(!"a cancelled section went on");
      }
#pragma omp section
      {
#pragma omp cancellation point sections
      }
    }
#pragma omp single
    threads = omp_get_num_threads();
  }
  EQUAL(threads, THREADS);
  return verdict();
}
