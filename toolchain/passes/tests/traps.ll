; PASSES: lanework-traps
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @check(
; CHECK-NEXT: call void @__lanework_trap()
define void @check() {
  call void @llvm.trap()
  unreachable
}

; CHECK-LABEL: @_ZN8AbstractD0Ev(
; CHECK-NEXT: call void @llvm.trap()
define void @_ZN8AbstractD0Ev(ptr %this) {
  call void @llvm.trap()
  unreachable
}
