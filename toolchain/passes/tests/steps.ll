; PASSES: lanework-steps
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)
declare void @__kmpc_distribute_static_init_4u(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

; CHECK-LABEL: @signed(
; CHECK: zext i32 %i to i64
; CHECK: icmp ule i32 %i, %end
; CHECK: %new = add nuw i32 %i, %by
define i1 @signed(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  %i = load i32, ptr %counter
  %wide = sext i32 %i to i64
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %i, %end
  %by = load i32, ptr %stride
  %new = add nsw i32 %i, %by
  store i32 %new, ptr %counter
  ret i1 %is_inside
}

; CHECK-LABEL: @within_a_team(
; CHECK: [[BOUND:%.*]] = trunc i64 %bound to i32
; CHECK-NEXT: icmp ule i32 %i, [[BOUND]]
define i1 @within_a_team(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter, i64 %bound) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  %i = load i32, ptr %counter
  %wide = sext i32 %i to i64
  %is_inside = icmp ule i64 %wide, %bound
  %by = load i32, ptr %stride
  %new = add nsw i32 %i, %by
  store i32 %new, ptr %counter
  ret i1 %is_inside
}

; CHECK-LABEL: @unsigned(
; CHECK: call i32 @llvm.uadd.sat.i32(i32 %old, i32 %by)
define void @unsigned(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_distribute_static_init_4u(ptr null, i32 0, i32 91, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 9)
  %old = load i32, ptr %lower
  %by = load i32, ptr %stride
  %new = add i32 %old, %by
  store i32 %new, ptr %lower
  ret void
}

; CHECK-LABEL: @without_a_stride(
; CHECK: icmp sle i32 %first, %end
define i1 @without_a_stride(ptr %last, ptr %lower, ptr %upper, ptr %stride) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 34, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %first = load i32, ptr %lower
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %first, %end
  ret i1 %is_inside
}
