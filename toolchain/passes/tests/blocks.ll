; PASSES: lanework-blocks
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_distribute_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

; CHECK-LABEL: @one_by_one(
; CHECK: [[OWN:%.*]] = add i32 %bound, 1
; CHECK-NEXT: [[LENGTH:%.*]] = add i32 %final, 1
; CHECK-NEXT: [[END:%.*]] = call i32 @llvm.smin.i32(i32 [[OWN]], i32 [[LENGTH]])
; CHECK: icmp slt i32 %i, [[END]]
; CHECK: br label %test, !llvm.loop
define void @one_by_one(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter, i32 %final, i32 %by) {
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 92, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %bound = load i32, ptr %upper
  %is_beyond = icmp sgt i32 %bound, %final
  %least = select i1 %is_beyond, i32 %final, i32 %bound
  store i32 %least, ptr %upper
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  br label %test
test:
  %i = load i32, ptr %counter
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %i, %end
  br i1 %is_inside, label %step, label %exit
step:
  %old = load i32, ptr %counter
  %new = add nsw i32 %old, 1
  store i32 %new, ptr %counter
  br label %test
exit:
  ret void
}

; CHECK-LABEL: @combined(
; CHECK-NOT: smin
; CHECK: icmp sle i32 %i, %end
define void @combined(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter, i32 %final, i32 %by) {
  call void @__kmpc_distribute_static_init_4(ptr null, i32 0, i32 92, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  %bound = load i32, ptr %upper
  %is_beyond = icmp sgt i32 %bound, %final
  %least = select i1 %is_beyond, i32 %final, i32 %bound
  store i32 %least, ptr %upper
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  br label %test
test:
  %i = load i32, ptr %counter
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %i, %end
  br i1 %is_inside, label %step, label %exit
step:
  %old = load i32, ptr %counter
  %new = add nsw i32 %old, %by
  store i32 %new, ptr %counter
  br label %test
exit:
  ret void
}
