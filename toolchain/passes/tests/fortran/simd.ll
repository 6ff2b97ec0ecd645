; PASSES: lanework-fortran<simd>
target triple = "amdgcn-amd-amdhsa"

; CHECK-NOT: parallel_accesses
; CHECK: llvm.loop.mustprogress
define void @spin(i1 %more) {
  br label %loop
loop:
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

!0 = distinct !{!0, !1, !2}
!1 = !{!"llvm.loop.parallel_accesses", !3}
!2 = !{!"llvm.loop.mustprogress"}
!3 = distinct !{}
