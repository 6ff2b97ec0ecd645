// Times one of CUB's reductions, which chooses its own grid.
#include <cub/device/device_reduce.cuh>

#include "../native.h"

template <class Input, class Transform, class Fold, class T>
T transform_reduce(Input input, unsigned size, Transform transform, Fold fold, T start) {
  Buffer<T> result(std::vector<T>{start});
  void *scratch = nullptr;
  size_t bytes = 0;
  auto reduce = [&](Grid) {
    check(cub::DeviceReduce::TransformReduce(scratch, bytes, input, result.argument(), size, fold,
                                             transform, start));
  };
  // With no scratch memory, the call only says how much it needs.
  reduce({});
  check(cudaMalloc(&scratch, bytes));
  replay::time(nullptr, {0, 0}, 0, reduce);
  return result.fetch()[0];
}
