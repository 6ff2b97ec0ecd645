; PASSES: lanework-hardware<variable-arrays>,lanework-hardware<variable-arrays>
target triple = "amdgcn-amd-amdhsa"

; CHECK: %fixed = alloca i32, i32 4
; CHECK-NEXT: %[[BYTES:.*]] = mul i32 %count, 8
; CHECK-NEXT: %[[ARRAY:.*]] = alloca i8, i32 %[[BYTES]], align 16
; CHECK-NEXT: %[[SCALED:.*]] = ptrtoint ptr addrspace(5) %[[ARRAY]] to i32
; CHECK-NEXT: udiv i32 %[[SCALED]], 64
; CHECK-NEXT: inttoptr
; CHECK-NEXT: store
define void @f(i32 %count) "target-cpu"="gfx90a" {
  %fixed = alloca i32, i32 4, addrspace(5)
  %array = alloca double, i32 %count, align 16, addrspace(5)
  store ptr addrspace(5) %fixed, ptr addrspace(5) %array
  ret void
}
