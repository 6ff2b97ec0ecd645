; PASSES: lanework-fortran<ordered>
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_loop_4u(ptr, ptr)
declare void @__kmpc_ordered(ptr, i32)

define void @in_order() {
  call void @__kmpc_ordered(ptr null, i32 0)
  ret void
}

define void @plain() {
  ret void
}

; CHECK-LABEL: @loops(
; CHECK-NEXT: call void @__lanework_ordered_loop_4u(ptr null, ptr @in_order)
; CHECK-NEXT: call void @__kmpc_for_static_loop_4u(ptr null, ptr @plain)
define void @loops() {
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @in_order)
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @plain)
  ret void
}
