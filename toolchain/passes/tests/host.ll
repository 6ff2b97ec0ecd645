; PASSES: lanework-fences,lanework-traps
target triple = "x86_64-pc-linux-gnu"

; The host's code stays as it is.
; CHECK: atomicrmw add ptr %p, i32 1 seq_cst
; CHECK-NEXT: call void @llvm.trap()
define void @host(ptr %p) {
  atomicrmw add ptr %p, i32 1 seq_cst
  call void @llvm.trap()
  unreachable
}
