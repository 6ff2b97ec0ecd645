; PASSES: lanework-fortran<critical>
target triple = "amdgcn-amd-amdhsa"

declare void @__kmpc_critical(ptr, i32, ptr)
declare void @__kmpc_end_critical(ptr, i32, ptr)

; CHECK-LABEL: @count(
; CHECK-NEXT: [[LANES:%.*]] = call i64 @__lanework_warp_enter_critical(ptr null, i32 %thread, ptr %lock)
; CHECK: turn.inside:
; CHECK-NEXT: store i32 1, ptr %sum
; CHECK-NEXT: br label %turn.next
; CHECK: turn.after:
; CHECK-NEXT: call void @__lanework_warp_leave_critical(
; CHECK: turn:
; CHECK-NEXT: [[LEFT:%.*]] = phi i64 [ [[LANES]],
; CHECK-NEXT: call i32 @__lanework_is_turn(i64 [[LEFT]])
; CHECK: call i64 @__lanework_next_turn(i64 [[LANES]], i64 [[LEFT]])
define void @count(i32 %thread, ptr %lock, ptr %sum) {
  call void @__kmpc_critical(ptr null, i32 %thread, ptr %lock)
  store i32 1, ptr %sum
  call void @__kmpc_end_critical(ptr null, i32 %thread, ptr %lock)
  ret void
}

; CHECK-LABEL: @always_stops(
; CHECK: turn.after:
; CHECK-NEXT: unreachable
define void @always_stops(i32 %thread, ptr %lock) {
  call void @__kmpc_critical(ptr null, i32 %thread, ptr %lock)
  unreachable
}
