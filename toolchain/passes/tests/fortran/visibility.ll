; PASSES: lanework-fortran<visibility>
target triple = "amdgcn-amd-amdhsa"

; CHECK: define hidden void @_QPwork(
define void @_QPwork() {
  ret void
}

; CHECK: define protected amdgpu_kernel void @kernel(
define protected amdgpu_kernel void @kernel() {
  ret void
}
