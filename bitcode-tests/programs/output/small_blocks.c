// 1024 threads each take a small block, and give it back.
#include "check.h"

int main(void) {
  int refused = 0;
#pragma omp target teams distribute parallel for num_teams(4) thread_limit(256) map(refused)
  for (int i = 0; i < 1024; i++) {
    void *volatile block = malloc(1 + i % 48);
    if (!block)
      refused = 1;
    free(block);
  }
  return refused || puts("ok") < 0;
}
