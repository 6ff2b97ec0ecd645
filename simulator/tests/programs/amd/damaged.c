// A freestanding kernel with many kinds of instruction, whose code object the tests damage.
static __attribute__((address_space(3), loader_uninitialized)) int slots[64];
int weights[4] = {3, 5, 7, 9};
int *volatile chosen = weights;

__attribute__((noinline)) static int sum(int count, const int *values) {
  int copy[count];
  for (int i = 0; i < count; i++)
    copy[i] = values[i] + 1;
  return copy[count - 1] + (count > 1 ? sum(count - 1, copy) : 0);
}

typedef _Float16 Halves __attribute__((ext_vector_type(2)));
typedef int Ints __attribute__((ext_vector_type(16)));

__attribute__((amdgpu_kernel, visibility("protected"))) void kernel(int *data) {
  int thread = __builtin_amdgcn_workitem_id_x(), own = data[thread];
  slots[thread] = own + __builtin_amdgcn_update_dpp(0, thread, 0x111, 15, 15, 1);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  int value = sum(thread % 3 + 1, chosen) + __builtin_amdgcn_ds_swizzle(slots[thread ^ 1], 0x801b);
  Halves halves = __builtin_bit_cast(Halves, value) * (Halves){2, 3};
  Ints spread = value * (Ints){1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  spread[own & 15] = (short)value * (signed char)(value >> 8) + value / (thread + 0.5);
  data[thread] = spread[thread & 15] + __builtin_bit_cast(int, halves);
  __atomic_fetch_nand(&data[64], value, __ATOMIC_ACQ_REL);
}
