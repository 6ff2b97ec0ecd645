; PASSES: lanework-hardware<runtime-atomics>,lanework-hardware<user-fences>,lanework-hardware<user-fences>
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @user(
; CHECK-NEXT: load atomic i32, ptr %word monotonic
; CHECK-NEXT: load atomic i32, ptr %word acquire
; CHECK-NEXT: call void asm sideeffect ""
; CHECK-NEXT: fence release
; CHECK-NEXT: call void @llvm.amdgcn.s.waitcnt(i32 0)
; CHECK-NEXT: store atomic
; CHECK-NEXT: ret void
define amdgpu_kernel void @user(ptr %word) "target-cpu"="gfx942" {
  %relaxed = load atomic i32, ptr %word monotonic, align 4
  %acquired = load atomic i32, ptr %word acquire, align 4
  store atomic i32 1, ptr %word release, align 4
  ret void
}

; CHECK-LABEL: @runtime(
; CHECK-NEXT: fence seq_cst
; CHECK-NEXT: ret void
define void @runtime() "lanework-runtime" {
  fence seq_cst
  ret void
}
