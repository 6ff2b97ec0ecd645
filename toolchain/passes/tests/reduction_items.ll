; PASSES: lanework-reduction-items
target triple = "nvptx64-nvidia-cuda"

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2()

; CHECK: %bins = alloca [4 x i32], align 8
; CHECK: %sum = alloca i32, align 4
define void @region() {
  %bins = alloca [4 x i32], align 4
  %sum = alloca i32, align 4
  call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2()
  ret void
}
