; PASSES: lanework-loops
target triple = "nvptx64-nvidia-cuda"

declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

; With `schedule(static, 5)` the outer loop gets the code RUNS, and the inner one stays.
; CHECK-LABEL: @scheduled(
; CHECK: distribute_static_init_4(ptr null, i32 0, i32 4098,
define void @scheduled(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %list) {
  %block = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %block)
  %first = load i32, ptr %lower
  store i32 %first, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @in_fives, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

; CHECK-LABEL: @in_fives(
; CHECK: for_static_init_4(ptr null, i32 0, i32 33,
define internal void @in_fives(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 5)
  ret void
}

; The same where `num_threads` may differ from team to team.
; CHECK-LABEL: @uneven(
; CHECK: distribute_static_init_4(ptr null, i32 0, i32 4098,
define void @uneven(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %list, ptr %size) {
  %block = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %block)
  %first = load i32, ptr %lower
  store i32 %first, ptr %list
  %threads = load i32, ptr %size
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 %threads, i32 -1, ptr @singly, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

; CHECK-LABEL: @singly(
; CHECK: for_static_init_4(ptr null, i32 0, i32 33,
define internal void @singly(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  ret void
}
