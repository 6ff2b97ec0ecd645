// Is linked with a static library that is named twice, as CMake does.
#include "check.h"

#pragma omp begin declare target
int count();
#pragma omp end declare target

int main() {
  require_device();
#pragma omp target
  EQUAL(count(), 1);
  return verdict();
}
