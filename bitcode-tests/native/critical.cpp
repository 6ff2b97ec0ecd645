// An atomic update stands for the critical section.
#include "native.h"

struct Critical {
  static DEVICE void run(unsigned long long *count, unsigned n) {
    for_each_index(n, [=](unsigned) { atomic_add(count, 1ull); });
  }
};

int main(int argc, char **argv) {
  Arguments arguments(argc, argv);
  unsigned n = arguments.size / 128;
  Buffer count(std::vector<unsigned long long>(1));
  launch<Critical>(arguments.grid(n, 1), count.argument(), n);
  return verdict(count.fetch()[0], n);
}
