; PASSES: lanework-lower<program>
target triple = "nvptx64-nvidia-cuda"

%settings = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
@narrow = constant { %settings } { %settings { i8 0, i8 0, i8 2, i32 1, i32 1, i32 0, i32 0, i32 0, i32 0 } }
@wide = constant { %settings } { %settings { i8 0, i8 0, i8 2, i32 1, i32 2, i32 0, i32 0, i32 0, i32 0 } }

; The facts hold the most threads from bit 21 on: here 1 << 21, and 2 << 21 with CANCELLATION.
; CHECK-LABEL: @first(
; CHECK: call i32 [[OF_FIRST:@ask[.0-9]*]]()
; CHECK-NEXT: call void @plain()
define ptx_kernel void @first() {
  call i32 @__kmpc_target_init(ptr @narrow, ptr null)
  call i32 @ask()
  call void @plain()
  call void @__kmpc_target_deinit()
  ret void
}

; CHECK-LABEL: @like_first(
; CHECK: call i32 [[OF_FIRST]]()
define ptx_kernel void @like_first() {
  call i32 @__kmpc_target_init(ptr @narrow, ptr null)
  call i32 @ask()
  call void @__kmpc_target_deinit()
  ret void
}

; CHECK-LABEL: @cancels(
; CHECK: call i32 [[OF_CANCELS:@ask[.0-9]*]]()
; CHECK-NEXT: call void @plain()
define ptx_kernel void @cancels() {
  call i32 @__kmpc_target_init(ptr @wide, ptr null)
  call i32 @ask()
  call void @plain()
  call void @__kmpc_cancel()
  call void @__kmpc_target_deinit()
  ret void
}

define internal void @plain() {
  ret void
}

; CHECK: define internal i32 @ask.shared()
; CHECK-NEXT: call i32 @__lanework_facts()
; CHECK: define internal i32 [[OF_CANCELS]]()
; CHECK-NEXT: ret i32 4210688
; CHECK: define internal i32 [[OF_FIRST]]()
; CHECK-NEXT: ret i32 2097152
define internal i32 @ask() {
  %facts = call i32 @__lanework_facts()
  ret i32 %facts
}

; The runtime, cut down to what the pass looks for.
define i32 @__kmpc_target_init(ptr, ptr) "lanework-runtime" { ret i32 0 }
define void @__kmpc_target_deinit() "lanework-runtime" { ret void }
define void @__lanework_sync_block() "lanework-runtime" { ret void }
define i32 @__lanework_facts() "lanework-runtime" { ret i32 0 }
define void @__kmpc_cancel() "lanework-runtime" { ret void }
