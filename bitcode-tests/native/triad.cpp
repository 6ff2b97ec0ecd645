#include "native.h"

struct Triad {
  static DEVICE void run(Pair *__restrict__ a, const Pair *__restrict__ b,
                         const Pair *__restrict__ c, unsigned pairs) {
    for_each_index(pairs, [=](unsigned i) {
      Pair left = b[i], right = c[i];
      a[i] = {left.x + 2 * right.x, left.y + 2 * right.y};
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size;
  Buffer a(ramp(n)), b(ramp(n)), c(ramp(n));
  launch<Triad>(arguments.grid(n / 2), a.argument<Pair>(), b.argument<Pair>(), c.argument<Pair>(),
                n / 2);
  return verdict_on(a.fetch(), [](unsigned i) { return 3 * (i % 16); });
}
