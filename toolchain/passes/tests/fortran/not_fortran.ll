; PASSES: lanework-fortran
target triple = "nvptx64-nvidia-cuda"

; CHECK: call double @sin(
declare double @sin(double)

define double @wave(double %x) {
  %y = call double @sin(double %x)
  ret double %y
}

!llvm.ident = !{!0}
!0 = !{!"Debian clang version 22.1.8"}
