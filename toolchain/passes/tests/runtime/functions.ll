; PASSES: lanework-runtime<functions>,lanework-runtime<late>
target triple = "nvptx64-nvidia-cuda"

; CHECK: define hidden void @__kmpc_barrier() [[INLINED:#[0-9]+]] {
define void @__kmpc_barrier() "target-cpu"="sm_70" {
  ret void
}

; CHECK: define weak hidden void @malloc() [[PLAIN:#[0-9]+]] {
define void @malloc() {
  ret void
}

; CHECK: define internal void @_Rlong() [[LATE:#[0-9]+]] {
define void @_Rlong() section "lanework.late" {
  ret void
}

; CHECK: attributes [[INLINED]] = { alwaysinline convergent }
; CHECK: attributes [[PLAIN]] = { convergent }
; CHECK: attributes [[LATE]] = { alwaysinline convergent returns_twice }
