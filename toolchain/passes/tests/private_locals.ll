; PASSES: lanework-private-locals
target triple = "nvptx64-nvidia-cuda"

declare ptr @__kmpc_alloc_shared(i64)
declare void @__kmpc_free_shared(ptr, i64)
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
declare void @unseen(ptr)

define internal void @fill(ptr %address) {
  store i32 1, ptr %address
  ret void
}

; CHECK-LABEL: @private(
; CHECK-NEXT: [[LOCAL:%.*]] = alloca [4 x i8], align 4
; A tail call would promise not to use the stack.
; CHECK-NEXT: {{^ *}}call void @fill(ptr [[LOCAL]])
; CHECK-NEXT: ret void
define void @private() {
  %local = call align 4 ptr @__kmpc_alloc_shared(i64 4)
  tail call void @fill(ptr %local)
  call void @__kmpc_free_shared(ptr %local, i64 4)
  ret void
}

; CHECK-LABEL: @others(
; CHECK-NEXT: %list = alloca ptr
; CHECK-NEXT: %lost = call ptr @__kmpc_alloc_shared(i64 4)
; CHECK-NEXT: %atomic = call ptr @__kmpc_alloc_shared(i64 4)
; CHECK-NEXT: %shared = call ptr @__kmpc_alloc_shared(i64 4)
; CHECK-NEXT: %variable = call ptr @__kmpc_alloc_shared(i64 %bytes)
define void @others(i64 %bytes) {
  %list = alloca ptr
  %lost = call ptr @__kmpc_alloc_shared(i64 4)
  %atomic = call ptr @__kmpc_alloc_shared(i64 4)
  %shared = call ptr @__kmpc_alloc_shared(i64 4)
  %variable = call ptr @__kmpc_alloc_shared(i64 %bytes)
  call void @unseen(ptr %lost)
  atomicrmw add ptr %atomic, i32 1 monotonic
  store ptr %shared, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr %list, i64 1, i32 2)
  ret void
}

define internal void @body(ptr %thread, ptr %bound, ptr %list) {
  ret void
}
