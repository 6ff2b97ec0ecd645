; PASSES: lanework-library<long-double>
target triple = "nvptx64-nvidia-cuda"

define internal i64 @range() {
  ret i64 16777216
}

; CHECK-LABEL: @bits(
; CHECK-NEXT: ret i64 24
define i64 @bits() {
  %whole = call i64 @range()
  %real = uitofp i64 %whole to x86_fp80
  %above = call x86_fp80 @llvm.log.f80(x86_fp80 %real)
  %below = call x86_fp80 @llvm.log.f80(x86_fp80 0xK40008000000000000000)
  %ratio = fdiv x86_fp80 %above, %below
  %bits = fptoui x86_fp80 %ratio to i64
  ret i64 %bits
}

; CHECK-LABEL: @logarithm(
; CHECK-NEXT: ret double 0x40026BB1BBB55516
define double @logarithm() {
  %of_ten = call x86_fp80 @llvm.log.f80(x86_fp80 0xK4002A000000000000000)
  %narrow = fptrunc x86_fp80 %of_ten to double
  ret double %narrow
}

; CHECK-LABEL: @scale(
; CHECK-NEXT: fmul double %x, 1.000000e+01
define double @scale(double %x) {
  %wide = fpext double %x to x86_fp80
  %product = fmul x86_fp80 %wide, 0xK4002A000000000000000
  %narrow = fptrunc x86_fp80 %product to double
  ret double %narrow
}
