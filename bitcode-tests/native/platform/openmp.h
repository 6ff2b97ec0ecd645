// The hardware's operations as clang's builtins, with buffers and bare launches through OpenMP.
// It needs -fopenmp-extensions, -fopenmp-cuda-mode and -fopenmp-offload-mandatory.
#define DEVICE __attribute__((always_inline)) inline
#define APART __attribute__((noinline))

#pragma omp begin declare target
// Applies `move` to each 32 bits of `value`.
template <class T, class Move> DEVICE T by_words(T value, Move move) {
  struct Words {
    int at[sizeof(T) / sizeof(int)];
  } words = __builtin_bit_cast(Words, value);
#pragma unroll
  for (int &word : words.at)
    word = move(word);
  return __builtin_bit_cast(T, words);
}

#if defined(__NVPTX__)
constexpr unsigned WARP = 32;
DEVICE unsigned thread_id() { return __nvvm_read_ptx_sreg_tid_x(); }
DEVICE unsigned block_id() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE unsigned block_size() { return __nvvm_read_ptx_sreg_ntid_x(); }
DEVICE unsigned block_count() { return __nvvm_read_ptx_sreg_nctaid_x(); }
DEVICE void sync_block() { __syncthreads(); }
DEVICE void sync_warp() { __nvvm_bar_warp_sync(~0u); }
DEVICE int word_above(int word, unsigned delta) {
  return __nvvm_shfl_sync_down_i32(~0u, word, delta, WARP - 1);
}

// The last lane gets the result.
template <class T, class Fold> DEVICE T reduce_warp(T value, Fold fold) {
#pragma unroll
  for (int distance = WARP / 2; distance; distance /= 2)
    value = fold(value, by_words(value, [=](int word) {
                   return __nvvm_shfl_sync_bfly_i32(~0u, word, distance, WARP - 1);
                 }));
  return value;
}

#elif defined(__gfx90a__)
constexpr unsigned WARP = 64;
DEVICE unsigned thread_id() { return __builtin_amdgcn_workitem_id_x(); }
DEVICE unsigned block_id() { return __builtin_amdgcn_workgroup_id_x(); }
DEVICE unsigned block_size() { return __builtin_amdgcn_workgroup_size_x(); }
// The first of the implicit arguments.
DEVICE unsigned block_count() {
  return *(__attribute__((address_space(4))) unsigned *)__builtin_amdgcn_implicitarg_ptr();
}
DEVICE void sync_block() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

DEVICE void sync_warp() { __builtin_amdgcn_wave_barrier(); }
DEVICE int word_above(int word, unsigned delta) {
  unsigned lane = __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
  return __builtin_amdgcn_ds_bpermute((lane + delta) % WARP * 4, word);
}

template <int PATTERN, class T> DEVICE T permute(T value) {
  return by_words(value,
                  [](int word) { return __builtin_amdgcn_mov_dpp(word, PATTERN, 0xf, 0xf, true); });
}

// The last lane gets the result.
template <class T, class Fold> DEVICE T reduce_warp(T value, Fold fold) {
  value = fold(value, permute<0xb1>(value));  // quad_perm:[1,0,3,2]
  value = fold(value, permute<0x4e>(value));  // quad_perm:[2,3,0,1]
  value = fold(value, permute<0x124>(value)); // row_ror:4
  value = fold(value, permute<0x128>(value)); // row_ror:8
  value = fold(value, permute<0x142>(value)); // row_bcast:15
  return fold(value, permute<0x143>(value));  // row_bcast:31
}

#elif defined(__AMDGPU__)
#error "of AMD's GPUs, the native kernels serve only gfx90a"

#else
// The host parses the kernels, but never runs them.
constexpr unsigned WARP = 32;
unsigned thread_id(), block_id(), block_size(), block_count();
void sync_block(), sync_warp();
int word_above(int, unsigned);
template <class T, class Fold> T reduce_warp(T, Fold) { __builtin_trap(); }
#endif

template <class T, unsigned COUNT> DEVICE T *shared_array() {
  static T __attribute__((address_space(3), loader_uninitialized)) array[COUNT];
  return (T *)array;
}

template <class T> DEVICE T shuffle_down(T value, unsigned delta) {
  return by_words(value, [=](int word) { return word_above(word, delta); });
}

DEVICE void take_lock(int *lock) {
  while (__scoped_atomic_exchange_n(lock, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))
    continue;
  __scoped_atomic_thread_fence(__ATOMIC_ACQUIRE, __MEMORY_SCOPE_DEVICE);
}
DEVICE void release_lock(int *lock) {
  __scoped_atomic_thread_fence(__ATOMIC_RELEASE, __MEMORY_SCOPE_DEVICE);
  __scoped_atomic_exchange_n(lock, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

template <class T> DEVICE T atomic_add(T *place, T value) {
  // Without these promises, AMD adds floating-point numbers in a loop.
  [[clang::atomic(no_fine_grained_memory, no_remote_memory)]] {
    return __scoped_atomic_fetch_add(place, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
}
DEVICE void atomic_min(long long *place, long long value) {
  [[clang::atomic(no_fine_grained_memory, no_remote_memory)]] {
    __scoped_atomic_fetch_min(place, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
}
DEVICE void atomic_max(long long *place, long long value) {
  [[clang::atomic(no_fine_grained_memory, no_remote_memory)]] {
    __scoped_atomic_fetch_max(place, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  }
}
#pragma omp end declare target

// Values with a copy on the device, which lasts as long as the program.
template <class T> class Buffer {
  std::vector<T> host;

public:
  explicit Buffer(std::vector<T> values) : host(std::move(values)) {
    [[maybe_unused]] T *start = host.data();
#pragma omp target enter data map(to : start[0 : host.size()])
  }
  // The launch turns this into the device's address.
  template <class As = T> As *argument() { return reinterpret_cast<As *>(host.data()); }
  const std::vector<T> &fetch() {
    [[maybe_unused]] T *start = host.data();
#pragma omp target update from(start[0 : host.size()])
    return host;
  }
};

template <class Kernel, class... Parameters> void launch(Grid grid, Parameters... parameters) {
#pragma omp target teams ompx_bare num_teams(grid.teams) thread_limit(grid.threads)
  Kernel::run(parameters...);
}
