; PASSES: lanework-fortran<convergence>
target triple = "nvptx64-nvidia-cuda"

; CHECK: declare void @elsewhere() [[MARKED:#[0-9]+]]
; CHECK: define void @here() [[MARKED]]
; CHECK: attributes [[MARKED]] = { convergent }
declare void @elsewhere()

define void @here() {
  ret void
}
