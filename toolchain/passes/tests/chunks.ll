; PASSES: lanework-chunks
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

; CHECK-LABEL: @singly(
; CHECK: [[ALL:%.*]] = sub i32 {{%.*}}, %first
; CHECK-NEXT: store i32 [[ALL]], ptr [[LEFT:%.*]],
; CHECK: br i1 true, label %step
; CHECK: store i32 %new, ptr %counter
; CHECK-NEXT: br label %next_chunk
; CHECK: store i32 %new_lower, ptr %counter
; CHECK-NEXT: [[BEFORE:%.*]] = load i32, ptr [[LEFT]]
; CHECK-NEXT: [[AFTER:%.*]] = sub i32 [[BEFORE]], %by
; CHECK-NEXT: store i32 [[AFTER]], ptr [[LEFT]]
; CHECK-NEXT: [[MORE:%.*]] = icmp slt i32 0, [[AFTER]]
; CHECK-NEXT: br i1 [[MORE]], label %test, label %exit
define void @singly(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter, i32 %final) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  br label %chunk
chunk:
  %bound = load i32, ptr %upper
  %is_beyond = icmp sgt i32 %bound, %final
  %least = select i1 %is_beyond, i32 %final, i32 %bound
  store i32 %least, ptr %upper
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  %start = load i32, ptr %counter
  %has_any = icmp sle i32 %start, %least
  br i1 %has_any, label %test, label %exit
test:
  %i = load i32, ptr %counter
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %i, %end
  br i1 %is_inside, label %step, label %next_chunk
step:
  %old = load i32, ptr %counter
  %new = add nsw i32 %old, 1
  store i32 %new, ptr %counter
  br label %test
next_chunk:
  %by = load i32, ptr %stride
  %old_lower = load i32, ptr %lower
  %new_lower = add nsw i32 %old_lower, %by
  store i32 %new_lower, ptr %lower
  %old_upper = load i32, ptr %upper
  %new_upper = add nsw i32 %old_upper, %by
  store i32 %new_upper, ptr %upper
  br label %chunk
exit:
  ret void
}

; CHECK-LABEL: @in_pairs(
; CHECK: store i32 %new, ptr %counter
; CHECK-NEXT: br label %test
; CHECK: store i32 %new_upper, ptr %upper
; CHECK-NEXT: br label %chunk
define void @in_pairs(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter, i32 %final) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 2)
  br label %chunk
chunk:
  %bound = load i32, ptr %upper
  %is_beyond = icmp sgt i32 %bound, %final
  %least = select i1 %is_beyond, i32 %final, i32 %bound
  store i32 %least, ptr %upper
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  %start = load i32, ptr %counter
  %has_any = icmp sle i32 %start, %least
  br i1 %has_any, label %test, label %exit
test:
  %i = load i32, ptr %counter
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %i, %end
  br i1 %is_inside, label %step, label %next_chunk
step:
  %old = load i32, ptr %counter
  %new = add nsw i32 %old, 1
  store i32 %new, ptr %counter
  br label %test
next_chunk:
  %by = load i32, ptr %stride
  %old_lower = load i32, ptr %lower
  %new_lower = add nsw i32 %old_lower, %by
  store i32 %new_lower, ptr %lower
  %old_upper = load i32, ptr %upper
  %new_upper = add nsw i32 %old_upper, %by
  store i32 %new_upper, ptr %upper
  br label %chunk
exit:
  ret void
}
