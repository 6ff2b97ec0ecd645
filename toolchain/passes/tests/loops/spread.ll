; PASSES: lanework-loops
target triple = "nvptx64-nvidia-cuda"

declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr, ptr, i32, i64, ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
declare void @inner()

; No region takes the bounds, so the loop gets the code SPREAD. A region in its body gets the flag
; ALONE, and the reduction is told that every thread has a part: 1 << 63.
; CHECK: distribute_static_init_4(ptr null, i32 0, i32 4097,
; CHECK-NEXT: ptr @inner, ptr null, ptr %list, i64 1, i32 8)
; CHECK-NEXT: i32 1024, i64 -9223372036854775808, ptr %list)
define void @teams_loop(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %list) {
  %block = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %block)
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @inner, ptr null, ptr %list, i64 1, i32 0)
  call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 8, ptr %list)
  ret void
}
