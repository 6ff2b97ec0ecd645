; PASSES: lanework-fortran<reductions>
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr)
declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2()

; CHECK-LABEL: @region(
; CHECK-NEXT: @__lanework_teams_reduce_in_region()
define void @region() {
  call i32 @__kmpc_nvptx_teams_reduce_nowait_v2()
  ret void
}

; CHECK-LABEL: @kernel(
; CHECK: @__kmpc_nvptx_teams_reduce_nowait_v2()
define void @kernel() {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @region)
  call i32 @__kmpc_nvptx_teams_reduce_nowait_v2()
  ret void
}
