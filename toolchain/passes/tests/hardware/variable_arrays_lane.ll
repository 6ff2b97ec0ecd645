; PASSES: lanework-hardware<variable-arrays>,lanework-hardware<variable-arrays>
target triple = "amdgcn-amd-amdhsa"

; CHECK: %fixed = alloca i32, i32 4
; CHECK-NEXT: %[[BYTES:.*]] = mul i32 %count, 8
; CHECK-NEXT: %[[ROUNDED:.*]] = add i32 %[[BYTES]], 31
; CHECK-NEXT: %[[LESS:.*]] = udiv i32 %[[ROUNDED]], 32
; CHECK-NEXT: alloca i8, i32 %[[LESS]], align 16
; CHECK-NEXT: store
define void @f(i32 %count) "target-cpu"="gfx1100" {
  %fixed = alloca i32, i32 4, addrspace(5)
  %array = alloca double, i32 %count, align 16, addrspace(5)
  store ptr addrspace(5) %fixed, ptr addrspace(5) %array
  ret void
}
