; PASSES: lanework-hardware<spins>,lanework-hardware<spins>
target triple = "amdgcn-amd-amdhsa"

declare void @__lanework_spin()

; CHECK-LABEL: @flag(
; CHECK: again:
; CHECK-NEXT: call void @__lanework_spin()
; CHECK-NEXT: br label %loop
define void @flag(ptr %flag) {
  br label %loop
loop:
  %is_set = call i1 @read(ptr %flag)
  br i1 %is_set, label %end, label %loop
end:
  ret void
}

define i1 @read(ptr %flag) {
  %now = load volatile i32, ptr %flag
  %is_set = icmp ne i32 %now, 0
  ret i1 %is_set
}

; It expects a constant, so it waits for another thread to store that.
; CHECK-LABEL: @lock(
; CHECK: call void @__lanework_spin()
define void @lock(ptr %lock) {
  br label %loop
loop:
  %pair = cmpxchg ptr %lock, i32 0, i32 1 acquire monotonic
  %won = extractvalue { i32, i1 } %pair, 1
  br i1 %won, label %end, label %loop
end:
  ret void
}

; Giving up is no way to end the wait.
; CHECK-LABEL: @patient(
; CHECK: call void @__lanework_spin()
define void @patient(ptr %flag) {
entry:
  br label %loop
loop:
  %tries = phi i32 [ 0, %entry ], [ %more, %look ]
  %more = add i32 %tries, 1
  %is_late = icmp eq i32 %more, 1000000
  br i1 %is_late, label %stop, label %look
look:
  %is_set = call i1 @read(ptr %flag)
  br i1 %is_set, label %end, label %loop
stop:
  call void @llvm.trap()
  unreachable
end:
  ret void
}

; CHECK-LABEL: @retry(
; CHECK-NOT: call void @__lanework_spin()
define void @retry(ptr %word) {
entry:
  br label %loop
loop:
  %old = phi i32 [ 0, %entry ], [ %found, %loop ]
  %new = mul i32 %old, 3
  %pair = cmpxchg ptr %word, i32 %old, i32 %new monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %is_same = icmp eq i32 %found, %old
  br i1 %is_same, label %end, label %loop
end:
  ret void
}

define void @search(ptr %found, i32 %count) {
entry:
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %index, 1
  %is_found = call i1 @read(ptr %found)
  %is_last = icmp sge i32 %next, %count
  %is_over = or i1 %is_found, %is_last
  br i1 %is_over, label %end, label %loop
end:
  ret void
}

define void @tickets(ptr %next, i32 %count) {
  br label %loop
loop:
  %ticket = atomicrmw add ptr %next, i32 1 monotonic
  %is_work = icmp slt i32 %ticket, %count
  br i1 %is_work, label %loop, label %end
end:
  ret void
}
