// Checks <cmath> on integers, <random>, shared_ptr and the lookup of indirect functions.
#include "check.h"
#include <cmath>
#include <memory>
#include <random>

#pragma omp begin declare target indirect
int increment(int x) { return x + 1; }
int square(int x) { return x * x; }
#pragma omp end declare target

#if defined(__NVPTX__) || defined(__AMDGPU__)
extern "C" void *__llvm_omp_indirect_call_lookup(void *);
#else
static void *__llvm_omp_indirect_call_lookup(void *address) { return address; }
#endif

constexpr int count = 4, most = 6;

static void compute(int i, double *to) {
  to[0] = std::log(i + 2) + std::sin(i) + std::pow(i, 3) + std::exp(i);
  std::minstd_rand small(i + 1);
  std::ranlux24_base narrow(i + 1);
  to[1] = std::uniform_real_distribution<double>(1, 2)(small);
  to[2] = std::normal_distribution<double>(9, 1)(small);
  to[3] = std::generate_canonical<float, 24>(narrow);
  to[4] = std::exponential_distribution<double>(2)(narrow);
  auto first = std::make_shared<int>(i);
  auto second = first;
  to[5] = *second + first.use_count();
}

int main() {
  require_device();
  double got[count][most], expected[most];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < count; i++)
    compute(i, got[i]);
  for (int i = 0; i < count; i++) {
    compute(i, expected);
    for (int k = 0; k < most; k++)
      if (!(std::abs(got[i][k] - expected[k]) <= 1e-14 * expected[k]))
        EQUAL(10 * i + k, -1);
  }

  void *steps[] = {(void *)square, (void *)increment};
  int value = 6;
#pragma omp target map(to : steps) map(value)
  for (void *step : steps)
    value = ((int (*)(int))__llvm_omp_indirect_call_lookup(step))(value);
  EQUAL(value, 37);
  return verdict();
}
