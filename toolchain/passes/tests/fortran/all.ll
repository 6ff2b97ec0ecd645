; PASSES: lanework-fortran
target triple = "nvptx64-nvidia-cuda"

; flang's modules get every mend, once.
; CHECK: call double @__nv_sin(
; CHECK: convergent
; CHECK: !lanework.fortran
declare double @sin(double)

define double @wave(double %x) {
  %y = call double @sin(double %x)
  ret double %y
}

!llvm.ident = !{!0}
!0 = !{!"Debian flang version 22.1.8"}
