; PASSES: lanework-chunks
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_init_4(ptr, i32, i32, ptr, ptr, ptr, ptr, i32, i32)

; CHECK-LABEL: @singly(
; CHECK: store i32 %new, ptr %counter
; CHECK-NEXT: br label %next_chunk
; CHECK: store i32 %new_lower, ptr %lower
; CHECK: [[LOWER:%.*]] = load i32, ptr %lower
; CHECK-NEXT: store i32 [[LOWER]], ptr %upper
define void @singly(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 1)
  br label %chunk
chunk:
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  br label %test
test:
  %i = load i32, ptr %counter
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %i, %end
  br i1 %is_inside, label %step, label %next_chunk
step:
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  br label %test
next_chunk:
  %by = load i32, ptr %stride
  %old_lower = load i32, ptr %lower
  %new_lower = add i32 %old_lower, %by
  store i32 %new_lower, ptr %lower
  %old_upper = load i32, ptr %upper
  %new_upper = add i32 %old_upper, %by
  store i32 %new_upper, ptr %upper
  br label %chunk
}

; CHECK-LABEL: @in_pairs(
; CHECK: store i32 %new, ptr %counter
; CHECK-NEXT: br label %test
; CHECK: store i32 %new_upper, ptr %upper
define void @in_pairs(ptr %last, ptr %lower, ptr %upper, ptr %stride, ptr %counter) {
  call void @__kmpc_for_static_init_4(ptr null, i32 0, i32 33, ptr %last, ptr %lower, ptr %upper, ptr %stride, i32 1, i32 2)
  br label %chunk
chunk:
  %first = load i32, ptr %lower
  store i32 %first, ptr %counter
  br label %test
test:
  %i = load i32, ptr %counter
  %end = load i32, ptr %upper
  %is_inside = icmp sle i32 %i, %end
  br i1 %is_inside, label %step, label %next_chunk
step:
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  br label %test
next_chunk:
  %by = load i32, ptr %stride
  %old_lower = load i32, ptr %lower
  %new_lower = add i32 %old_lower, %by
  store i32 %new_lower, ptr %lower
  %old_upper = load i32, ptr %upper
  %new_upper = add i32 %old_upper, %by
  store i32 %new_upper, ptr %upper
  br label %chunk
}
