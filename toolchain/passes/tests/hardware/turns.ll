; PASSES: lanework-hardware<turns>,lanework-hardware<turns>
target triple = "amdgcn-amd-amdhsa"

declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)
declare void @__kmpc_barrier(ptr, i32)
declare void @__kmpc_critical(ptr, i32, ptr)
declare void @__kmpc_end_critical(ptr, i32, ptr)
declare void @omp_set_lock(ptr)
declare void @omp_unset_lock(ptr)

define amdgpu_kernel void @kernel() {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @locks, ptr null, ptr null, i64 0, i32 0)
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @in_critical, ptr null, ptr null, i64 0, i32 0)
  ret void
}

define internal void @take(ptr %lock) {
  call void @omp_set_lock(ptr %lock)
  ret void
}

; CHECK-LABEL: define internal void @in_critical(
; CHECK-NEXT: __kmpc_critical
; CHECK-NEXT: call void @take(
define internal void @in_critical(ptr %lock) {
  call void @__kmpc_critical(ptr null, i32 0, ptr null)
  call void @take(ptr %lock)
  call void @__kmpc_end_critical(ptr null, i32 0, ptr null)
  ret void
}

; The lanes go to the head at the start, at the barrier, at the end, and after a failed attempt.
; CHECK-LABEL: define internal void @locks(
; CHECK-NOT: __lanework_spin
; CHECK: call i32 @__lanework_try_to_set_lock(ptr %lock)
; CHECK: call void @omp_unset_lock(ptr %lock)
; CHECK-NEXT: br label %turn.latch
; CHECK: call void @__kmpc_barrier(
; CHECK-NEXT: br label %turn.latch
; CHECK: lock.failed:
; CHECK-NEXT: br label %turn.latch
; CHECK: turn.head:
; CHECK: call i32 @__lanework_has_turn(
; CHECK: turn.latch:
; CHECK: phi i32 [ 0, %turn.head ], [ 0, %{{.*}} ], [ 0, %{{.*}} ], [ 1, %lock.failed ]
; CHECK-NEXT: call void @llvm.amdgcn.wave.barrier()
; CHECK-NEXT: br label %turn.head
define internal void @locks(ptr %lock) {
  call void @take(ptr %lock)
  call void @omp_unset_lock(ptr %lock)
  call void @__kmpc_barrier(ptr null, i32 0)
  ret void
}
