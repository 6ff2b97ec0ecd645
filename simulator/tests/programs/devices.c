// Uses every device, and prints how many there are. With an argument, the last device also reads
// a buffer of the first.
#include <omp.h>
#include <stdio.h>

int global = 100;
#pragma omp declare target(global)

int main(int argc, char **argv) {
  int devices = omp_get_num_devices(), last = devices - 1, values[16] = {0}, wrong = 0;
  for (int device = 0; device < devices; device++) {
#pragma omp target device(device) map(from : values[device]) nowait
    values[device] = global += omp_get_device_num() * omp_get_num_devices();
  }
#pragma omp taskwait
  for (int device = 0; device < devices; device++) {
#pragma omp target update device(device) from(global)
    wrong += global != 100 + device * devices || values[device] != global;
  }

  int *copy = omp_target_alloc(sizeof values, last), seen;
#pragma omp target data device(0) map(to : values)
  {
    int *first = omp_get_mapped_ptr(values, 0), *source = argc > 1 ? first : copy;
    wrong += omp_target_is_present(values, last) != (last == 0);
    wrong += omp_target_is_accessible(values, sizeof values, 0);
    // Only libomptarget's AMD plug-in ever says yes.
    int answers = omp_target_is_accessible(copy, sizeof values, last);
    wrong += omp_target_is_accessible(first, sizeof values, last) != (answers && last == 0);
    printf("%s ", answers ? "accessible" : "unknown");
    wrong += omp_target_memcpy(copy, first, sizeof values, 0, 0, last, 0);
#pragma omp target device(last) is_device_ptr(source) map(from : seen)
    seen = source[last];
  }
  printf("%d\n", devices);
  return wrong || seen != values[last];
}
