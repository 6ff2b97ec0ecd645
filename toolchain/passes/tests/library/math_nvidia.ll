; PASSES: lanework-library<math>
target triple = "nvptx64-nvidia-cuda"

declare float @erff(float)

; CHECK: call double @__nv_log(double %x)
; CHECK: call float @__nv_erff(float %y)
; CHECK: call double @__nv_fmod(
; CHECK: call double @llvm.sqrt.f64(
; CHECK: define internal {{.*}}double @__nv_log(
define void @use(double %x, float %y) {
  call double @llvm.log.f64(double %x)
  call float @erff(float %y)
  frem double %x, %x
  call double @llvm.sqrt.f64(double %x)
  ret void
}
