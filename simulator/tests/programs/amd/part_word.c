// Atomic updates of less than a word, at the end of a buffer and beside uninitialised bytes.
// With an argument, a whole word that overhangs its buffer is written, which is a real fault.
#include <stdio.h>

int main(int count, char **arguments) {
  int overhangs = count > 1 && arguments[1][0];
  short sum = 0, padded[2] = {0};
  unsigned char bits = 0;
#pragma omp target teams distribute parallel for num_teams(2) thread_limit(128)                    \
    map(sum, bits) map(from : padded)
  for (int i = 0; i < 256; i++) {
#pragma omp atomic
    sum += 2;
#pragma omp atomic
    bits |= 1 << i % 7;
    if (i == 0) {
      padded[1] = 5;
#pragma omp atomic
      padded[1] *= 3;
      if (overhangs)
        *(volatile int *)&sum = 0;
    }
  }
  puts(sum == 512 && bits == 127 && padded[1] == 15 ? "ok" : "wrong");
}
