; PASSES: lanework-fortran<nesting>
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_loop_4u(ptr, ptr)
declare void @elsewhere()
declare i32 @omp_get_thread_num()

define void @may_nest() {
  call void @elsewhere()
  ret void
}

define void @flat() {
  call i32 @omp_get_thread_num()
  ret void
}

; CHECK-LABEL: @loops(
; CHECK-NEXT: call void @__kmpc_for_static_loop_4u(ptr null, ptr @flat)
; CHECK-NEXT: call void @__kmpc_parallel_60({{.*}} ptr @lanework.opaque,
; CHECK-NEXT: call void @__kmpc_for_static_loop_4u(ptr null, ptr @may_nest)
define void @loops() {
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @flat)
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @may_nest)
  ret void
}
