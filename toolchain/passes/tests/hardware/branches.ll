; PASSES: lanework-hardware<branches>
target triple = "amdgcn-amd-amdhsa"

; CHECK: free:
; CHECK-NEXT: %cast = bitcast
; CHECK-NEXT: %[[KEPT:.*]] = freeze i32 %cast
; CHECK-NEXT: br label
; CHECK: loads:
; CHECK-NEXT: load
; CHECK-NEXT: trunc
; CHECK-NEXT: call void asm sideeffect ""
; CHECK-NEXT: br label
; CHECK: phi i32 [ %[[KEPT]], %free ], [ %part, %loads ]
define i32 @f(i1 %which, float %x, ptr addrspace(1) %address) {
  br i1 %which, label %free, label %loads
free:
  %cast = bitcast float %x to i32
  br label %end
loads:
  %whole = load i64, ptr addrspace(1) %address
  %part = trunc i64 %whole to i32
  br label %end
end:
  %result = phi i32 [ %cast, %free ], [ %part, %loads ]
  ret i32 %result
}
