// Every warp gets the same mix of short and long iterations, so nothing needs handing out.
#include "native.h"

struct Dynamic {
  static DEVICE void run(Pair *a, unsigned pairs) {
    for_each_index(pairs, [=](unsigned i) {
      Pair pair = a[i];
      // The second element has one step more than the first.
      double steps = 2 * i % 8, k = 0;
#pragma unroll 1
      for (; k < steps; k += 1) {
        pair.x += k;
        pair.y += k;
      }
      pair.y += k;
      a[i] = pair;
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size;
  Buffer a(ramp(n));
  launch<Dynamic>(arguments.grid(n / 2), a.argument<Pair>(), n / 2);
  return verdict_on(a.fetch(), [](int i) { return i % 16 + (i % 8) * (i % 8 - 1) / 2; });
}
