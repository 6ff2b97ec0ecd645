; PASSES: lanework-regions
target triple = "nvptx64-nvidia-cuda"

; A call that no compiler makes is as good as a fault in a pass.
; STOPS
; CHECK: panicked at
; CHECK: lanework: the pass lanework-regions failed on odd.c
source_filename = "odd.c"

declare void @__kmpc_parallel_60()

define void @kernel() {
  call void @__kmpc_parallel_60()
  ret void
}
