; PASSES: lanework-fortran<array-reductions>
target triple = "nvptx64-nvidia-cuda"

%descriptor = type { ptr, i64, i32, i8, i8, i8, i8, [1 x [3 x i64]] }

; CHECK-LABEL: @_omp_reduction_shuffle_and_reduce_func(
; CHECK: %data = alloca [3 x float], align 8
; CHECK: store ptr %data, ptr %other
; CHECK: call void @llvm.memcpy{{.*}} i64 40,
; CHECK: call void @llvm.memcpy{{.*}} ptr %base, i64 12,
; CHECK-NOT: store ptr %base
define void @_omp_reduction_shuffle_and_reduce_func(ptr %list, i16 %lane, i16 %delta, i16 %how) {
  %others = alloca [1 x ptr]
  %other = alloca %descriptor
  %data = alloca [3 x float], align 4
  store ptr %data, ptr %other
  store ptr %other, ptr %others
  %theirs = getelementptr [1 x ptr], ptr %others, i64 0, i64 0
  %from = load ptr, ptr %theirs
  %ours = getelementptr [1 x ptr], ptr %list, i64 0, i64 0
  %to = load ptr, ptr %ours
  %base = load ptr, ptr %from
  store ptr %base, ptr %to
  ret void
}

; CHECK-LABEL: @_omp_reduction_shuffle_and_reduce_func1(
; CHECK-NOT: call void @llvm.memcpy
; CHECK: ret void
define void @_omp_reduction_shuffle_and_reduce_func1(ptr %list, i16 %lane, i16 %delta, i16 %how) {
  %others = alloca [1 x ptr]
  %scalar = alloca double
  store ptr %scalar, ptr %others
  ret void
}
