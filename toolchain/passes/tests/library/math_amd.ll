; PASSES: lanework-library<math>
target triple = "amdgcn-amd-amdhsa"

; CHECK-NOT: @__oclc_{{.*}} = external
; CHECK-COUNT-2: call double @__ocml_sin_f64(
; CHECK: call float @llvm.exp.f32(
; CHECK: define internal {{.*}}double @__ocml_sin_f64(
define void @use(ptr %to, <2 x double> %x, float %y) "target-cpu"="gfx90a" {
  %both = call <2 x double> @llvm.sin.v2f64(<2 x double> %x)
  store <2 x double> %both, ptr %to
  %one = call float @llvm.exp.f32(float %y)
  store float %one, ptr %to
  ret void
}
