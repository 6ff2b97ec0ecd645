; PASSES: lanework-library<long-double>
; STOPS
target triple = "amdgcn-amd-amdhsa"

; CHECK: lanework: {{.*}} in square: a GPU cannot compute in `long double`
define void @square(ptr %at) {
  %x = load x86_fp80, ptr %at
  %y = fmul x86_fp80 %x, %x
  store x86_fp80 %y, ptr %at
  ret void
}
