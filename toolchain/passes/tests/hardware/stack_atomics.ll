; PASSES: lanework-hardware<link>,lanework-hardware<stack-atomics>,lanework-hardware<stack-atomics>
target triple = "nvptx64-nvidia-cuda"

@team = internal addrspace(3) global i32 undef

; CHECK-LABEL: @own(
; CHECK-NOT: cmpxchg
; CHECK-NOT: isspacep
; CHECK: select
; CHECK: ret void
define ptx_kernel void @own() {
  %local = alloca i32
  %old = cmpxchg ptr %local, i32 0, i32 1 seq_cst seq_cst
  ret void
}

; CHECK-LABEL: @either(
; CHECK: %[[IS:.*]] = call i1 @llvm.nvvm.isspacep.local(ptr %address)
; CHECK-NEXT: br i1 %[[IS]], label %atomic.on_stack, label %atomic.elsewhere
; CHECK-NOT: isspacep
; CHECK: atomicrmw add ptr %address
; CHECK: phi i32
; CHECK: atomic.on_stack:
; CHECK-NEXT: load i32, ptr %address
define internal i32 @either(ptr %list) {
  %address = load ptr, ptr %list
  %old = atomicrmw add ptr %address, i32 1 monotonic
  ret i32 %old
}

; CHECK-LABEL: @runtime(
; CHECK-NEXT: atomicrmw
define internal void @runtime(ptr %address) "lanework-runtime" {
  %old = atomicrmw add ptr %address, i32 1 monotonic
  ret void
}

; An address on the stack is stored only there, so what global memory holds is none.
; CHECK-LABEL: @passes_its_own(
; CHECK-NOT: isspacep
; CHECK: ret void
define ptx_kernel void @passes_its_own(ptr %global) {
  %local = alloca i32
  %list = alloca ptr
  store ptr %local, ptr %list
  call i32 @either(ptr %list)
  call void @runtime(ptr %local)
  %loaded = load ptr, ptr %global
  %a = atomicrmw add ptr %loaded, i32 1 monotonic
  %b = atomicrmw add ptr %global, i32 1 monotonic
  %c = atomicrmw add ptr addrspacecast (ptr addrspace(3) @team to ptr), i32 1 monotonic
  ret void
}

; CHECK-LABEL: @lets_it_out(
; CHECK: isspacep.local(ptr %loaded)
define ptx_kernel void @lets_it_out(ptr %global) {
  %local = alloca i32
  store ptr %local, ptr %global
  %loaded = load ptr, ptr %global
  store atomic i32 1, ptr %loaded release, align 4
  ret void
}

; CHECK-LABEL: @for_other_files(
; CHECK: isspacep.local(ptr %address)
define i32 @for_other_files(ptr %address) {
  %now = load atomic i32, ptr %address acquire, align 4
  ret i32 %now
}
