; The archive member that keeps these functions in every link.
;
; OpenMPOpt may add the first calls of them, and leaves a kernel without its workers if one is gone.
; The link keeps whatever a module without a summary names.

declare void @__kmpc_barrier_simple_generic(ptr, i32)
declare void @__kmpc_barrier_simple_spmd(ptr, i32)
declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare i32 @__kmpc_get_hardware_thread_id_in_block()
declare i32 @__kmpc_get_warp_size()
declare void @__kmpc_kernel_end_parallel()
declare zeroext i1 @__kmpc_kernel_parallel(ptr)

define hidden void @__lanework_kept() {
  ret void
}
