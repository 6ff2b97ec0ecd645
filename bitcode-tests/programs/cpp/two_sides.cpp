// The host and the GPU see different code in a region, and so different variables in another order.
#include "check.h"

#if defined(__NVPTX__) || defined(__AMDGCN__)
#define SIDES(host, gpu) gpu
#else
#define SIDES(host, gpu) host
#endif

struct Scaler {
  int factor = 7;

  template <class T> T scale(T value, int unused) {
    T result = 0;
#pragma omp target map(from : result)
    SIDES(result = unused + value * factor, result = factor * value);
    return result;
  }
};

int main() {
  require_device();
  int first = 3, second = 40, only_host = 500, result = 0, cells[100] = {};
  double real = 0.5;

#pragma omp target map(from : result)
  SIDES(result = only_host + first + second + real, result = real * 4 + second - first);
  EQUAL(result, 39);

  EQUAL(Scaler().scale(6, only_host), 42);
  EQUAL(Scaler().scale(0.5, only_host) * 2, 7);

#pragma omp target teams distribute parallel for map(cells) num_teams(first) if (parallel : second > 0) nowait
  for (int i = 0; i < 100; i++)
    SIDES(cells[i] = only_host + first + second, cells[i] = second * i + first);
#pragma omp taskwait
  EQUAL(cells[9], 363);

  // The host would start many teams, of which each would run the whole loop.
#pragma omp target map(cells)
#pragma omp metadirective when(device = {kind(nohost)} : parallel for) \
    default(teams distribute parallel for firstprivate(only_host))
  for (int i = 0; i < 100; i++)
    cells[i] += first;
  EQUAL(cells[9], 366);

  auto add = [&](int step) {
#pragma omp target map(result)
    SIDES(result += only_host + step, result = step + result);
  };
  add(3);
  EQUAL(result, 42);
  return verdict();
}
