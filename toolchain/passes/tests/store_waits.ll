; PASSES: lanework-store-waits
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @newer(
; CHECK-NEXT: call void asm sideeffect "s_waitcnt_vscnt null, 0x0"
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
define void @newer() "target-cpu"="gfx1100" {
  call void @llvm.amdgcn.s.barrier()
  ret void
}

; CHECK-LABEL: @older(
; CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
define void @older() "target-cpu"="gfx90a" {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
