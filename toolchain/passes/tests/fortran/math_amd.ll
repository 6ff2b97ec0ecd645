; PASSES: lanework-fortran<math>
target triple = "amdgcn-amd-amdhsa"

declare float @erff(float)
declare double @__ocml_pown_f64(double, i64)

; CHECK-LABEL: @work(
; CHECK-NEXT: call float @__ocml_erf_f32(
; CHECK-NEXT: call double @_FortranAFPow8k(
define void @work(float %short, double %x) {
  call float @erff(float %short)
  call double @__ocml_pown_f64(double %x, i64 3)
  ret void
}
