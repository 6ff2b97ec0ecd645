; PASSES: lanework-runtime<calls>
target triple = "nvptx64-nvidia-cuda"

declare void @other()

; CHECK: call void @other() [[CALL:#[0-9]+]]
; CHECK: call i32 @llvm.nvvm.activemask(){{$}}
; CHECK: attributes [[CALL]] = { convergent nounwind }
define void @work() {
  call void @other() noinline
  call i32 @llvm.nvvm.activemask()
  ret void
}
