; PASSES: lanework-runtime<per-file>
target triple = "nvptx64-nvidia-cuda"

; Only a function of which a pass may add the first call is pinned.
; CHECK: @llvm.{{.*}}used = appending global [1 x ptr] [ptr @__lanework_sync_block]
define hidden void @__lanework_sync_block() {
  ret void
}

define hidden void @__kmpc_barrier() {
  ret void
}
