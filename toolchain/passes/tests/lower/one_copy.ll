; PASSES: lanework-lower<program>
target triple = "nvptx64-nvidia-cuda"

%settings = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }

; The host launches both kernels as SPMD.
; CHECK: @environment = {{.*}} { i8 0, i8 0, i8 2,
@environment = constant { %settings } { %settings { i8 0, i8 0, i8 2, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; The region writes the local, so the team gets one copy, which thread 0 sets up.
; CHECK-LABEL: @written(
; CHECK: thread0:
; CHECK: store i32 0, ptr addrspacecast (ptr addrspace(3) @written{{[0-9]*}}_shared to ptr)
; CHECK: call void @__lanework_sync_block()
; CHECK-NEXT: ptr @writes, ptr null, ptr %list, i64 1, i32 6)
define ptx_kernel void @written() {
  %list = alloca ptr
  %written = alloca i32
  call i32 @__kmpc_target_init(ptr @environment, ptr null)
  store i32 0, ptr %written
  store ptr %written, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @writes, ptr null, ptr %list, i64 1, i32 2)
  call void @__kmpc_target_deinit()
  ret void
}

; CHECK-LABEL: @read(
; CHECK-NEXT: %list = alloca ptr
; CHECK-NEXT: %read = alloca i32
; CHECK-NOT: call void @__lanework_sync_block()
; CHECK: ptr @reads, ptr null, ptr %list, i64 1, i32 2)
define ptx_kernel void @read() {
  %list = alloca ptr
  %read = alloca i32
  call i32 @__kmpc_target_init(ptr @environment, ptr null)
  store i32 0, ptr %read
  store ptr %read, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @reads, ptr null, ptr %list, i64 1, i32 2)
  call void @__kmpc_target_deinit()
  ret void
}

define internal void @writes(ptr %thread, ptr %bound, ptr %list) {
  %address = load ptr, ptr %list
  store i8 1, ptr %address
  ret void
}

define internal void @reads(ptr %thread, ptr %bound, ptr %list) {
  %address = load ptr, ptr %list
  %value = load i8, ptr %address
  ret void
}

; The runtime, cut down to what the pass looks for.
define i32 @__kmpc_target_init(ptr, ptr) "lanework-runtime" { ret i32 0 }
define void @__kmpc_target_deinit() "lanework-runtime" { ret void }
define void @__lanework_sync_block() "lanework-runtime" { ret void }
define void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) "lanework-runtime" { ret void }
define ptr @__kmpc_alloc_shared(i64) "lanework-runtime" { ret ptr null }
define void @__kmpc_free_shared(ptr, i64) "lanework-runtime" { ret void }
