#include <stdio.h>

int main(void) {
#pragma omp target parallel num_threads(2)
  printf("hello\n");
}
