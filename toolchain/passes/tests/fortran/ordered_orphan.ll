; PASSES: lanework-fortran<ordered>
target triple = "nvptx64-nvidia-cuda"

; STOPS
; CHECK: lanework: orphan.f90, in step: this `ordered` construct has its `do` construct in another file
; CHECK-SAME: must be in one file
source_filename = "orphan.f90"

declare void @__kmpc_ordered(ptr, i32)

define void @step() {
  call void @__kmpc_ordered(ptr null, i32 0)
  ret void
}
