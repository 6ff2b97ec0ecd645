// A kernel calls a function of a shared library through a pointer. -DLIBRARY gives the library.
#include <stdio.h>

int scale(int x);

#ifdef LIBRARY
int factor = 3, calls;
#pragma omp declare target(factor, calls)

__attribute__((noinline)) static int times_factor(int x) { return x * factor; }

int scale(int x) {
  if (x < 0)
    calls++;
  return times_factor(x) + 1;
}
#pragma omp declare target to(scale) indirect
#else
int main(int argc, char **argv) {
  int (*function)(int) = scale, out[100], sign = argc > 1 ? -1 : 1;
#pragma omp target parallel for map(from : out)
  for (int i = 0; i < 100; i++)
    out[i] = function(sign * i) + i;
  puts(out[0] == 1 && out[99] == 397 ? "ok" : "wrong");
}
#endif
