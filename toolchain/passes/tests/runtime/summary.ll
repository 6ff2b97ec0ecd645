; PASSES: lanework-runtime<summary>
target triple = "nvptx64-nvidia-cuda"

; CHECK: declare hidden void @__lanework_kept()
; CHECK: !{i32 1, !"ThinLTO", i32 0}
