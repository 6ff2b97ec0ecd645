#include "../summary.h"
#include "reduce.h"

int main(int argc, char **argv) {
  unsigned n = Arguments(argc, argv).size;
  Buffer a(ramp(n));
  Summary none = {0, NO_LOW, NO_HIGH, 0};
  return verdict_on_ramp(transform_reduce(a.argument(), n, Summarize(), Merge(), none), n);
}
