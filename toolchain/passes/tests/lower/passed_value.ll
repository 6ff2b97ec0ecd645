; PASSES: lanework-lower<program>
target triple = "nvptx64-nvidia-cuda"

%settings = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
@environment = constant { %settings } { %settings { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; The call decides whether there is a region. Thread 0 makes it, and the others read the result.
; CHECK: @value_shared = internal addrspace(3) externally_initialized global [4 x i8]
; CHECK-LABEL: @kernel(
; CHECK: thread0:
; CHECK: %ticket = call i32 @take(ptr %mapped)
; CHECK-NEXT: store i32 %ticket, {{.*}} @value_shared
; CHECK: all:
; CHECK-NEXT: call void @__lanework_sync_block()
; CHECK-NEXT: [[RECEIVED:%.*]] = load i32, {{.*}} @value_shared
; CHECK-NEXT: %is_first = icmp eq i32 [[RECEIVED]], 0
; CHECK-NEXT: br i1 %is_first, label %fork,
define ptx_kernel void @kernel(ptr %mapped) {
  call i32 @__kmpc_target_init(ptr @environment, ptr null)
  %ticket = call i32 @take(ptr %mapped)
  %is_first = icmp eq i32 %ticket, 0
  br i1 %is_first, label %fork, label %done
fork:
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @body, ptr null, ptr null, i64 1, i32 2)
  br label %done
done:
  call void @__kmpc_target_deinit()
  ret void
}

define internal i32 @take(ptr %next) {
  %ticket = atomicrmw add ptr %next, i32 1 monotonic
  ret i32 %ticket
}

define internal void @body(ptr %thread, ptr %bound, ptr %list) {
  ret void
}

; The runtime, cut down to what the pass looks for.
define i32 @__kmpc_target_init(ptr, ptr) "lanework-runtime" { ret i32 0 }
define void @__kmpc_target_deinit() "lanework-runtime" { ret void }
define void @__lanework_sync_block() "lanework-runtime" { ret void }
define void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) "lanework-runtime" { ret void }
