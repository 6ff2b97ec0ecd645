; PASSES: lanework-hardware<early-loads>,lanework-hardware<early-loads>
target triple = "amdgcn-amd-amdhsa"

; The second load decides the branch, and the third has no release after it.
; CHECK-LABEL: @kernel(
; CHECK: fence syncscope("workgroup") release
; CHECK-NEXT: %late = load
; CHECK-NEXT: call void (...) @llvm.fake.use(i32 %early)
; CHECK-NEXT: br i1 %flag
define amdgpu_kernel void @kernel(ptr %word, ptr %other) "target-cpu"="gfx90a" {
  %early = load i32, ptr %word
  %flag = load i1, ptr %other
  fence syncscope("workgroup") release
  %late = load i32, ptr %other
  br i1 %flag, label %use, label %end
use:
  %sum = add i32 %early, %late
  store i32 %sum, ptr %word
  br label %end
end:
  ret void
}
