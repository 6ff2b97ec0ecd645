; PASSES: lanework-runtime<atomics>
target triple = "amdgcn-amd-amdhsa"

; CHECK: define void @in_block(ptr %p) [[INLINED:#[0-9]+]] {
; CHECK-NEXT: fence syncscope("workgroup") release
define void @in_block(ptr %p) noinline section "lanework.block" {
  fence release
  ret void
}

; CHECK: syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory
; CHECK: attributes [[INLINED]] = { alwaysinline nounwind }
define void @in_device(ptr %p) section "lanework.device" {
  atomicrmw or ptr %p, i32 1 monotonic
  ret void
}
