// A freestanding kernel for teams of up to THREADS, which takes the registers up to LAST.
__attribute__((amdgpu_kernel, visibility("protected"), amdgpu_flat_work_group_size(1, THREADS))) void
kernel(void) {
  __asm__ volatile("" ::: LAST);
}
