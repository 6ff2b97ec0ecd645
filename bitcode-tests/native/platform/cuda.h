// The hardware's operations, buffers and launches, through CUDA's runtime. Every launch is timed.
#define DEVICE __device__ __forceinline__
#define APART __device__ __noinline__

constexpr unsigned WARP = 32;

DEVICE unsigned thread_id() { return threadIdx.x; }
DEVICE unsigned block_id() { return blockIdx.x; }
DEVICE unsigned block_size() { return blockDim.x; }
DEVICE unsigned block_count() { return gridDim.x; }
DEVICE void sync_block() { __syncthreads(); }
DEVICE void sync_warp() { __syncwarp(); }

template <class T, unsigned COUNT> DEVICE T *shared_array() {
  __shared__ T array[COUNT];
  return array;
}

// Applies `move` to each 32 bits of `value`.
template <class T, class Move> DEVICE T by_words(T value, Move move) {
  int words[sizeof(T) / sizeof(int)];
  memcpy(words, &value, sizeof value);
  for (int &word : words)
    word = move(word);
  memcpy(&value, words, sizeof value);
  return value;
}

template <class T> DEVICE T shuffle_down(T value, unsigned delta) {
  return by_words(value, [=](int word) { return __shfl_down_sync(~0u, word, delta); });
}

// The last lane gets the result.
template <class T, class Fold> DEVICE T reduce_warp(T value, Fold fold) {
#pragma unroll
  for (unsigned distance = WARP / 2; distance; distance /= 2)
    value = fold(value, by_words(value, [=](int word) { return __shfl_xor_sync(~0u, word, distance); }));
  return value;
}

DEVICE void take_lock(int *lock) {
  while (atomicExch(lock, 1))
    continue;
  __threadfence();
}
DEVICE void release_lock(int *lock) {
  __threadfence();
  atomicExch(lock, 0);
}

template <class T> DEVICE T atomic_add(T *place, T value) { return atomicAdd(place, value); }
DEVICE void atomic_min(long long *place, long long value) { atomicMin(place, value); }
DEVICE void atomic_max(long long *place, long long value) { atomicMax(place, value); }

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    exit(1);
  }
}

// Values with a copy on the device, which lasts as long as the program.
template <class T> class Buffer {
  std::vector<T> host;
  T *device;
  size_t bytes() const { return host.size() * sizeof(T); }

public:
  explicit Buffer(std::vector<T> values) : host(std::move(values)) {
    check(cudaMalloc(&device, bytes()));
    check(cudaMemcpy(device, host.data(), bytes(), cudaMemcpyHostToDevice));
    replay::track(reinterpret_cast<uint64_t>(device), bytes());
  }
  template <class As = T> As *argument() { return reinterpret_cast<As *>(device); }
  const std::vector<T> &fetch() {
    check(cudaMemcpy(host.data(), device, bytes(), cudaMemcpyDeviceToHost));
    return host;
  }
};

template <class Kernel, class... Parameters> __global__ void entry(Parameters... parameters) {
  Kernel::run(parameters...);
}

template <class Kernel, class... Parameters> void launch(Grid usual, Parameters... parameters) {
  cudaFuncAttributes attributes;
  check(cudaFuncGetAttributes(&attributes, entry<Kernel, Parameters...>));
  replay::time(nullptr, usual, attributes.maxThreadsPerBlock, [&](Grid grid) {
    entry<Kernel><<<grid.teams, grid.threads>>>(parameters...);
    check(cudaGetLastError());
  });
}
