// The interop construct waits for the tasks that it depends on. An object may be none, as it is for
// `targetsync` on AMD.
#include "check.h"

int main(void) {
  require_device();
  void *first_stream = NULL;
  for (int round = 0; round < 3; round++) {
    omp_interop_t queue = omp_interop_none, context = omp_interop_none;
    int value = 0, status;
#pragma omp interop init(target : context)
#pragma omp interop init(targetsync : queue) depend(inout : value)
    CHECK(context != omp_interop_none);
    EQUAL(omp_get_interop_int(context, omp_ipr_device_num, &status), omp_get_default_device());
    if (omp_get_interop_int(context, omp_ipr_fr_id, &status) == omp_ifr_cuda) {
      // Making and destroying objects must not use up streams.
      void *stream = omp_get_interop_ptr(queue, omp_ipr_targetsync, &status);
      first_stream = round == 0 ? stream : first_stream;
      CHECK(stream != NULL && stream == first_stream);
    }

#pragma omp target nowait depend(inout : value) map(value)
    value += 1;
#pragma omp interop use(queue) depend(inout : value)
    EQUAL(value, 1);

#pragma omp target nowait depend(inout : value) map(value)
    value += 2;
#pragma omp interop destroy(queue) depend(inout : value)
    EQUAL(value, 3);

#pragma omp interop use(context)
#pragma omp interop destroy(context)
    CHECK(queue == omp_interop_none && context == omp_interop_none);
  }
  return verdict();
}
