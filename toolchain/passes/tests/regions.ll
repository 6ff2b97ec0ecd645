; PASSES: lanework-regions
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

; CHECK-LABEL: @kernel(
; CHECK-NEXT: ptr @body.call, ptr null, ptr %list, i64 2, i32 2)
; CHECK-NEXT: ptr @body.call, ptr null, ptr %list, i64 2, i32 3)
; CHECK-NEXT: ptr %unknown, ptr null, ptr %list, i64 2, i32 0)
define void @kernel(ptr %list, ptr %unknown) {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr %list, i64 2, i32 0)
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr %list, i64 2, i32 1)
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr %unknown, ptr null, ptr %list, i64 2, i32 0)
  ret void
}

; CHECK-LABEL: define internal void @body.call(ptr %0, ptr %1, ptr %2)
; CHECK: [[FIRST:%.*]] = load ptr
; CHECK: [[NUMBER:%.*]] = ptrtoint ptr [[FIRST]] to i64
; CHECK: [[AT:%.*]] = getelementptr inbounds [2 x ptr], ptr %2, i32 0, i32 1
; CHECK: [[ADDRESS:%.*]] = load ptr, ptr [[AT]]
; CHECK: call void @body(ptr %0, ptr %1, i64 [[NUMBER]], ptr [[ADDRESS]])
; CHECK-NOT: define
define internal void @body(ptr %thread, ptr %bound, i64 %number, ptr %address) {
  ret void
}
