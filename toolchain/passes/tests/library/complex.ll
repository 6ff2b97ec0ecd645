; PASSES: lanework-library<complex>
target triple = "nvptx64-nvidia-cuda"

declare { double, double } @cexp(ptr byval({ double, double }))
declare { float, float } @_FortranAcpowi({ float, float }, i32)

define double @cabs(double %x, double %y) {
  ret double %x
}

; CHECK: call { double, double } @__lanework_cexp(double %{{.+}}, double %{{.+}})
; CHECK: call { double, double } @__lanework_cpowi(double %{{.+}}, double %{{.+}}, i64 3)
; CHECK: call double @cabs(
define void @use(ptr %z, { float, float } %w) {
  call { double, double } @cexp(ptr byval({ double, double }) %z)
  call { float, float } @_FortranAcpowi({ float, float } %w, i32 3)
  call double @cabs(double 1.0, double 2.0)
  ret void
}
