; PASSES: lanework-runtime<barriers>
target triple = "nvptx64-nvidia-cuda"

declare void @wait()

; CHECK: call void @wait() [[ALIGNED:#[0-9]+]]
; CHECK: attributes [[ALIGNED]] = { "llvm.assume"="ompx_aligned_barrier" }
define void @all_meet() section "lanework.aligned" {
  call void @wait()
  ret void
}
