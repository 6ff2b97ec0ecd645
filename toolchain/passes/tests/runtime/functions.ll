; PASSES: lanework-runtime<functions>
target triple = "nvptx64-nvidia-cuda"

; CHECK: define hidden void @__kmpc_barrier() [[INLINED:#[0-9]+]] {
define void @__kmpc_barrier() "target-cpu"="sm_70" {
  ret void
}

; CHECK: define weak hidden void @malloc() [[PLAIN:#[0-9]+]] {
define void @malloc() {
  ret void
}

; CHECK: define internal void @_Rlong() [[CALLED:#[0-9]+]] {
define void @_Rlong() section "lanework.noinline" {
  ret void
}

; CHECK: define weak hidden void @__lanework_facts() [[CALLED]] {
define void @__lanework_facts() section "lanework.question" {
  ret void
}

; CHECK: attributes [[INLINED]] = { alwaysinline convergent "lanework-runtime" }
; CHECK: attributes [[PLAIN]] = { convergent "lanework-runtime" }
; CHECK: attributes [[CALLED]] = { convergent noinline "lanework-runtime" }
