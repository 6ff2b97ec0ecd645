#include <thrust/iterator/counting_iterator.h>

#include "reduce.h"

struct Product {
  const double *a, *b;
  __host__ __device__ double operator()(unsigned i) const { return a[i] * b[i]; }
};

int main(int argc, char **argv) {
  unsigned n = Arguments(argc, argv).size;
  Buffer a(ramp(n)), b(ramp(n));
  double sum = transform_reduce(thrust::counting_iterator<unsigned>(0), n,
                                Product{a.argument(), b.argument()}, cuda::std::plus<>(), 0.0);
  // The squares of 0 to 15 add up to 1240.
  return verdict(sum, n / 16 * 1240.0);
}
