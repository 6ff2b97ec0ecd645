// A task may reach a local of its parent through a pointer that is stored in another variable.
#include "check.h"

struct Box {
  int *values;
};

int main(void) {
  require_device();
  struct Box box = {};
  int out[64] = {};
#pragma omp target parallel num_threads(128) map(box, out)
#pragma omp single
  {
    int local[64];
    for (int i = 0; i < 64; i++)
      local[i] = i + 1;
    box.values = local;
    int more[64];
    for (int i = 0; i < 64; i++)
      more[i] = 100;
    struct __attribute__((packed)) {
      char tag;
      int *values;
    } packed = {0, more};
    for (int i = 0; i < 64; i++)
#pragma omp task firstprivate(i, packed)
      out[i] = box.values[i] + packed.values[i];
#pragma omp taskwait
  }
  for (int i = 0; i < 64; i++)
    EQUAL(out[i], i + 101);
  return verdict();
}
