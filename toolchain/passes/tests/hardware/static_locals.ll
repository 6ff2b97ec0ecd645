; PASSES: lanework-hardware<static-locals>,lanework-hardware<static-locals>
target triple = "nvptx64-nvidia-cuda"

; CHECK-DAG: @_ZGVZ1fvE1v = internal global i64 0, align 8
; CHECK-DAG: @_ZGV6member = internal global i8 0
@_ZGVZ1fvE1v = internal global i8 0
@_ZGV6member = internal global i8 0

; CHECK-LABEL: @f(
; CHECK: load atomic i8, ptr @_ZGVZ1fvE1v syncscope("device") acquire
; CHECK: br i1 %is_new, label %init.claim, label %end
; CHECK: call void @__cxa_guard_release(ptr @_ZGVZ1fvE1v)
; CHECK-NEXT: store i8 1, ptr @_ZGV6member
; CHECK: call i32 @__cxa_guard_acquire(ptr @_ZGVZ1fvE1v)
; CHECK: label %end, label %init
; CHECK-NOT: call
define void @f() {
  %guard = load i8, ptr @_ZGVZ1fvE1v
  %is_new = icmp eq i8 %guard, 0
  br i1 %is_new, label %init, label %end
init:
  store i8 1, ptr @_ZGVZ1fvE1v
  store i8 1, ptr @_ZGV6member
  br label %end
end:
  ret void
}
