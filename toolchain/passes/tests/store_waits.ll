; PASSES: lanework-store-waits,lanework-store-waits
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @newer(
; CHECK-NEXT: call void asm sideeffect "s_waitcnt_vscnt null, 0x0"
; CHECK-NEXT: fence syncscope("workgroup") release
; CHECK-NEXT: fence syncscope("workgroup") acquire
; CHECK-NEXT: fence syncscope("wavefront") release
; CHECK-NEXT: call void asm sideeffect "s_waitcnt_vscnt null, 0x0"
; CHECK-NEXT: store atomic
define void @newer(ptr %flag) "target-cpu"="gfx1100" {
  fence syncscope("workgroup") release
  fence syncscope("workgroup") acquire
  fence syncscope("wavefront") release
  store atomic i32 1, ptr %flag release, align 4
  ret void
}

; CHECK-LABEL: @older(
; CHECK-NEXT: fence
define void @older() "target-cpu"="gfx90a" {
  fence syncscope("workgroup") release
  ret void
}
