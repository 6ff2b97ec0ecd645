; PASSES: lanework-library<simd>
target triple = "nvptx64-nvidia-cuda"

; CHECK-NOT: llvm.loop.vectorize
; CHECK: llvm.loop.unroll.disable
; CHECK-NOT: llvm.loop.vectorize
define void @spin(i1 %more) {
  br label %loop
loop:
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
!2 = !{!"llvm.loop.unroll.disable"}
!3 = !{!"llvm.loop.vectorize.width", i32 4}
