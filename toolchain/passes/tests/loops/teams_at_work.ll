; PASSES: lanework-loops
target triple = "nvptx64-nvidia-cuda"

declare i32 @__kmpc_get_hardware_num_threads_in_block()
declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr, ptr, i32, i64, ptr)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

; The reduction gets the loop's last iteration, from which the runtime knows the teams that have a part.
; CHECK-LABEL: @kernel(
; CHECK-NEXT: [[TRIPS:%.*]] = alloca i64
; CHECK-NEXT: store i64 0, ptr [[TRIPS]]
; CHECK: [[LAST:%.*]] = load i32, ptr %upper
; CHECK-NEXT: [[WIDE:%.*]] = zext i32 [[LAST]] to i64
; CHECK-NEXT: store i64 [[WIDE]], ptr [[TRIPS]]
; CHECK-NEXT: distribute_static_init_4(ptr null, i32 0, i32 4096,
; CHECK: [[KNOWN:%.*]] = load i64, ptr [[TRIPS]]
; CHECK-NEXT: [[MARKED:%.*]] = or i64 [[KNOWN]], -9223372036854775808
; CHECK-NEXT: i32 1024, i64 [[MARKED]], ptr %list)
define void @kernel(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %list, ptr %copy, ptr %sum) {
  call void @_omp_initializer_(ptr %copy, ptr %sum)
  %block = call i32 @__kmpc_get_hardware_num_threads_in_block()
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 %block)
  %first = load i32, ptr %lower
  store i32 %first, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr %list, i64 1, i32 0)
  call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 8, ptr %list)
  ret void
}

define internal void @_omp_initializer_(ptr %private, ptr %original) {
  %slot = alloca ptr
  store ptr %original, ptr %slot
  %omp_orig = load ptr, ptr %slot
  store i32 0, ptr %private
  ret void
}

define internal void @body(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  ret void
}
