// A selector with a device's number in a variable never matches.
// The compiler says: lanework: clang never picks a variant by a `device_num` that is not a number
#include "check.h"

int main(void) {
  int device = omp_get_default_device(), on_host = 1;
#ifdef AVOID
#pragma omp target device(device) map(on_host)
#else
#pragma omp metadirective when(target_device = {device_num(device)} : target map(on_host))
#endif
  on_host = omp_is_initial_device();
  EQUAL(on_host, 0);
  return verdict();
}
