; PASSES: lanework-lower<program>
target triple = "nvptx64-nvidia-cuda"

%settings = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }

; CHECK: @environment = {{.*}} { i8 0, i8 0, i8 3,
@environment = constant { %settings } { %settings { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; Thread 0 alone writes. The region comes into the kernel, gets BY_BLOCK and ALONE, and no wrapper.
; CHECK-LABEL: @kernel(
; CHECK: kernel.code:
; CHECK-NEXT: br label %[[FIRST_GATE:gate[0-9]*]]
; CHECK: [[FIRST:thread0[0-9]*]]:
; CHECK-NEXT: call void @llvm.sideeffect()
; CHECK-NEXT: store i32 1, ptr %mapped
; CHECK-NEXT: br label %[[ALL:all[0-9]*]]
; CHECK: [[ALL]]:
; CHECK-NEXT: call void @__lanework_sync_block()
; CHECK-NEXT: ptr @body, ptr null, ptr null, i64 1, i32 14)
; CHECK-NEXT: call void @__lanework_sync_block()
; CHECK: thread0{{[0-9]*}}:
; CHECK-NEXT: call void @llvm.sideeffect()
; CHECK-NEXT: store i32 2, ptr %mapped
; CHECK-NOT: call void @__lanework_sync_block()
; CHECK: [[FIRST_GATE]]:
; CHECK-NEXT: [[THREAD:%.*]] = call i32 @__kmpc_get_hardware_thread_id_in_block()
; CHECK-NEXT: [[IS_FIRST:%.*]] = icmp eq i32 [[THREAD]], 0
; CHECK-NEXT: br i1 [[IS_FIRST]], label %[[FIRST]], label %[[ALL]]
define ptx_kernel void @kernel(ptr %mapped) {
  call i32 @__kmpc_target_init(ptr @environment, ptr null)
  store i32 1, ptr %mapped
  call void @fork()
  store i32 2, ptr %mapped
  call void @__kmpc_target_deinit()
  ret void
}

define internal void @fork() {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr @wrapper, ptr null, i64 1, i32 2)
  ret void
}

define internal void @body(ptr %thread, ptr %bound, ptr %list) {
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
