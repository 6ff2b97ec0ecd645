; PASSES: lanework-hardware<stack-size>
target triple = "nvptx64-nvidia-cuda"

; The driver adds up direct calls itself, and its default is enough for the small indirect one.
; CHECK-NOT: @__lanework_stack_of
define internal void @large() {
  %cells = alloca [10000 x i32]
  ret void
}

define ptx_kernel void @direct() {
  call void @large()
  ret void
}

define ptx_kernel void @indirect(ptr %function) {
  call void %function()
  ret void
}
