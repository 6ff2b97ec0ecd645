// The two loops as one, so that neighbouring lanes touch neighbouring elements.
#include "native.h"

struct Nested {
  static DEVICE void run(Pair *a, unsigned pairs) {
    for_each_index(pairs, [=](unsigned i) {
      Pair pair = a[i];
      a[i] = {2 * pair.x, 2 * pair.y};
    });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size;
  Buffer a(ramp(n));
  launch<Nested>(arguments.grid(n / 2), a.argument<Pair>(), n / 2);
  return verdict_on(a.fetch(), [](unsigned i) { return 2 * (i % 16); });
}
