; PASSES: lanework-lower<program>
target triple = "nvptx64-nvidia-cuda"

%settings = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }

; CHECK: @environment = {{.*}} { i8 0, i8 0, i8 1,
@environment = constant { %settings } { %settings { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; The assembly may wait for the block, so the kernel keeps its workers, and the region its wrapper.
; They cannot reach the main thread's stack, so the local still moves.
; CHECK-LABEL: @kernel(
; CHECK-NOT: call void @__lanework_sync_block()
; CHECK: store ptr addrspacecast (ptr addrspace(3) @local{{[0-9]*}}_shared to ptr), ptr %list
; CHECK-NEXT: ptr @writes, ptr @wrapper, ptr %list, i64 1, i32 2)
; CHECK-NEXT: call void @__kmpc_target_deinit()
define ptx_kernel void @kernel() {
  %list = alloca ptr
  %local = alloca i32
  call i32 @__kmpc_target_init(ptr @environment, ptr null)
  call void asm sideeffect "", "~{memory}"()
  store ptr %local, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @writes, ptr @wrapper, ptr %list, i64 1, i32 2)
  call void @__kmpc_target_deinit()
  ret void
}

define internal void @writes(ptr %thread, ptr %bound, ptr %list) {
  %address = load ptr, ptr %list
  store i8 1, ptr %address
  ret void
}

define internal void @wrapper(i16 %level, i32 %thread) {
  ret void
}

; The runtime, cut down to what the pass looks for.
define i32 @__kmpc_target_init(ptr, ptr) "lanework-runtime" { ret i32 0 }
define void @__kmpc_target_deinit() "lanework-runtime" { ret void }
define void @__lanework_sync_block() "lanework-runtime" { ret void }
define void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) "lanework-runtime" { ret void }
define ptr @__kmpc_alloc_shared(i64) "lanework-runtime" { ret ptr null }
define void @__kmpc_free_shared(ptr, i64) "lanework-runtime" { ret void }
