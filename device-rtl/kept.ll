; The archive member that keeps these functions in every link, as the plugin may add the first calls
; of them there. The link keeps whatever a module without a summary names.

declare ptr @__kmpc_alloc_shared(i64)
declare void @__kmpc_free_shared(ptr, i64)
declare i32 @__kmpc_get_hardware_thread_id_in_block()
declare i32 @__lanework_has_turn(i32)
declare void @__lanework_spin()
declare void @__lanework_start_bare()
declare void @__lanework_sync_block()
declare i32 @__lanework_try_lock(ptr)
declare i32 @__lanework_try_nest_lock(ptr)
declare i32 @__lanework_try_to_set_lock(ptr)

define hidden void @__lanework_kept() {
  ret void
}
