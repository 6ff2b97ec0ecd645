// A kernel maps what is already a device address, so the driver copies within the device.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int values[4] = {1, 2, 3, 4};
#pragma omp target data map(values)
  {
    int *on_device = omp_get_mapped_ptr(values, 0);
#pragma omp target map(on_device[0 : 4])
    on_device[3] += 10;
  }
  puts(values[0] == 1 && values[3] == 14 ? "ok" : "wrong");
}
