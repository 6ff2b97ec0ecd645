; PASSES: lanework-fences
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @orderings(
; CHECK-NEXT: atomicrmw add ptr %p, i32 1 monotonic
; CHECK-NEXT: atomicrmw add ptr %p, i32 2 monotonic
; CHECK-NEXT: fence syncscope("device") acquire
; CHECK-NEXT: fence syncscope("device") release
; CHECK-NEXT: atomicrmw add ptr %p, i32 3 monotonic
; CHECK-NEXT: fence syncscope("block") seq_cst
; CHECK-NEXT: atomicrmw add ptr %p, i32 4 syncscope("block") monotonic
; CHECK-NEXT: fence syncscope("block") acquire
; CHECK-NEXT: ret void
define void @orderings(ptr %p) {
  atomicrmw add ptr %p, i32 1 monotonic
  atomicrmw add ptr %p, i32 2 acquire
  atomicrmw add ptr %p, i32 3 release
  atomicrmw add ptr %p, i32 4 syncscope("block") seq_cst
  ret void
}
