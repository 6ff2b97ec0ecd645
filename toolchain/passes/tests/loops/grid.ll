; PASSES: lanework-loops
target triple = "nvptx64-nvidia-cuda"

declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

; Both loops get the code GRID.
; CHECK-LABEL: @combined(
; CHECK: distribute_static_init_4(ptr null, i32 0, i32 4096,
define void @combined(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %list) {
  %block = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %block)
  %first = load i32, ptr %lower
  store i32 %first, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr %list, i64 1, i32 0)
  ret void
}

; CHECK-LABEL: @body(
; CHECK: for_static_init_4(ptr null, i32 0, i32 4096,
; CHECK: br label %loop, !llvm.loop
define internal void @body(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  br label %loop
loop:
  %step = load i32, ptr %stride
  br label %loop
}

; The user's `dist_schedule` stays.
; CHECK-LABEL: @scheduled(
; CHECK: distribute_static_init_4(ptr null, i32 0, i32 91,
define void @scheduled(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 30)
  ret void
}

; CHECK: !"llvm.loop.unroll.disable"
