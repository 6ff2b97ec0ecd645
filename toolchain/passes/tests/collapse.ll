; PASSES: lanework-collapse
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_for_static_init_8(ptr, i32, i32, ptr, ptr, ptr, ptr, i64, i64)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

define void @kernel(ptr %list) {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body.call, ptr null, ptr %list, i64 1, i32 2)
  ret void
}

; CHECK-LABEL: define internal void @body.call(
; CHECK: [[HIGH:%.*]] = lshr i64 %to, 31
; CHECK-NEXT: [[FITS:%.*]] = icmp eq i64 [[HIGH]], 0
; CHECK-NEXT: [[USUAL:%.*]] = call i1 @llvm.expect.i1(i1 [[FITS]], i1 true)
; CHECK-NEXT: br i1 [[USUAL]], label %short, label %long
; CHECK: long:
; CHECK-NEXT: call void @body(
; CHECK: short:
; CHECK: call void @body.short(
define internal void @body.call(ptr %thread, ptr %bound, ptr %list) {
  %to = load i64, ptr %list
  call void @body(ptr %thread, ptr %bound, i64 0, i64 %to, i64 10)
  ret void
}

; CHECK-LABEL: define internal void @body(
; CHECK: call void @__kmpc_for_static_init_8(
; CHECK: %row = sdiv i64 %count, %columns

; Only the division of the count is narrowed, and not the user's own.
; CHECK-LABEL: define internal void @body.short(
; CHECK: call void @__kmpc_for_static_init_4u(ptr null, i32 0, i32 4096, {{.*}}, i32 1, i32 1)
; CHECK: [[ROW:%.*]] = udiv i32
; CHECK-NEXT: [[WIDE:%.*]] = zext i32 [[ROW]] to i64
; CHECK-NEXT: %own = sdiv i64 [[WIDE]], %columns
define internal void @body(ptr %thread, ptr %bound, i64 %from, i64 %to, i64 %columns) {
  %last = alloca i32
  %lower = alloca i64
  %upper = alloca i64
  %stride = alloca i64
  %counter = alloca i64
  store i64 %from, ptr %lower
  store i64 %to, ptr %upper
  call void @__kmpc_for_static_init_8(ptr null, i32 0, i32 4096, ptr %last, ptr %lower, ptr %upper, ptr %stride, i64 1, i64 1)
  %first = load i64, ptr %lower
  store i64 %first, ptr %counter
  %count = load i64, ptr %counter
  %row = sdiv i64 %count, %columns
  %own = sdiv i64 %row, %columns
  ret void
}
