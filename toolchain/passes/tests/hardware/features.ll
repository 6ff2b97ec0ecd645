; PASSES: lanework-hardware<features>
target triple = "amdgcn-amd-amdhsa"

; CHECK: @kernel() #[[USUAL:[0-9]]]
define amdgpu_kernel void @kernel() "target-cpu"="gfx90a" "target-features"="+xnack" {
  ret void
}

; CHECK: @asks(i32 %x) #[[ASKS:[0-9]]]
define i32 @asks(i32 %x) {
  %sum = call i32 @llvm.amdgcn.udot4(i32 %x, i32 %x, i32 0, i1 false)
  ret i32 %sum
}

; CHECK: #[[USUAL]] = { "amdgpu-agpr-alloc"="0,0" "target-cpu"="gfx90a" "target-features"="+xnack,-dot7-insts" }
; CHECK: #[[ASKS]] = { "amdgpu-agpr-alloc"="0,0" "target-features"="+xnack" }
