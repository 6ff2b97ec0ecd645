; PASSES: lanework-library<wide-integers>
target triple = "nvptx64-nvidia-cuda"

; CHECK: call float @__lanework_wide_to_float(i128 %wide, i32 1)
; CHECK: call i128 @__lanework_wide_from_double(double %real)
; CHECK: uitofp i64
define void @convert(i128 %wide, i64 %long, double %real) {
  sitofp i128 %wide to float
  fptoui double %real to i100
  uitofp i64 %long to double
  ret void
}
