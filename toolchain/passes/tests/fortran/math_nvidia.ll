; PASSES: lanework-fortran<math>
target triple = "nvptx64-nvidia-cuda"

declare float @erff(float)

; The program's own function keeps its calls.
define double @j0(double %x) {
  ret double %x
}

; CHECK-LABEL: @work(
; CHECK-NEXT: call float @__nv_erff(
; CHECK-NEXT: call double @__nv_exp(
; CHECK-NEXT: call double @j0(
; CHECK-NEXT: call double @_FortranAFPow8i(
; CHECK-NEXT: [[WHOLE:%.*]] = call double @llvm.round.f64(double %x)
; CHECK-NEXT: [[NEAREST:%.*]] = fptosi double [[WHOLE]] to i32
; CHECK-NEXT: ret i32 [[NEAREST]]
define i32 @work(float %short, double %x) {
  call float @erff(float %short)
  call double @llvm.exp.f64(double %x)
  call double @j0(double %x)
  call double @llvm.powi.f64.i32(double %x, i32 3)
  %nearest = call i32 @llvm.lround.i32.f64(double %x)
  ret i32 %nearest
}
