; PASSES: lanework-hardware<stack-size>,lanework-hardware<stack-size>
target triple = "nvptx64-nvidia-cuda"

; The frames of 4000 bytes, rounded up, and the reserve of 16 KiB.
; CHECK: @__lanework_stack_of_21504 = weak protected addrspace(1) global i8 0
; CHECK-NOT: @__lanework_stack_of
define internal void @again() {
  call void @again()
  ret void
}

define ptx_kernel void @kernel() {
  %cells = alloca [1000 x i32]
  call void @again()
  ret void
}
