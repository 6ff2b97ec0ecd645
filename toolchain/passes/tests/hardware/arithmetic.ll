; PASSES: lanework-hardware<arithmetic>
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @product(
; CHECK-NOT: mul.u24
; CHECK: mul i64
define i64 @product(i32 %x, i32 %y) {
  %product = call i64 @llvm.amdgcn.mul.u24.i64(i32 %x, i32 %y)
  ret i64 %product
}

; CHECK-LABEL: @carry(
; CHECK: %[[APART:.*]] = call i64 asm "", "=v,0"(i64 %sum)
; CHECK-NEXT: @llvm.uadd.sat.i64(i64 %[[APART]], i64 %small)
define i64 @carry(i64 %x, i32 %y) {
  %sum = add i64 %x, %x
  %small = zext i32 %y to i64
  %most = call i64 @llvm.uadd.sat.i64(i64 %sum, i64 %small)
  ret i64 %most
}

; CHECK-LABEL: @ones(
; CHECK: %[[ONES:.*]] = call i64 asm "", "=v,0"(i64 %ones)
; CHECK-NEXT: ret i64 %[[ONES]]
define i64 @ones(i32 %x) {
  %wide = zext i32 %x to i64
  %ones = xor i64 %wide, -1
  ret i64 %ones
}

; CHECK-LABEL: @zeros(
; CHECK: ctlz
; CHECK: call i32 asm
define i16 @zeros(i16 %x) {
  %count = call i16 @llvm.ctlz.i16(i16 %x, i1 true)
  ret i16 %count
}

; CHECK-LABEL: @sign(
; CHECK: call i32 asm "", "=v,0"(i32 32768)
define <2 x half> @sign(half %x) {
  %pair = insertelement <2 x half> <half poison, half -0.0>, half %x, i32 0
  ret <2 x half> %pair
}

; CHECK-LABEL: @real(
; CHECK: %[[BITS:.*]] = call i32 asm "", "=v,0"(i32 %wide)
; CHECK-NEXT: bitcast i32 %[[BITS]] to float
define float @real(i16 %x) {
  %wide = sext i16 %x to i32
  %real = bitcast i32 %wide to float
  ret float %real
}

; CHECK-LABEL: @plain(
; CHECK-NOT: asm
; CHECK: ret i64
define i64 @plain(i64 %x, i64 %y, i32 %z) {
  %sum = add i64 %x, %y
  %most = call i64 @llvm.uadd.sat.i64(i64 %sum, i64 %y)
  %count = call i32 @llvm.ctlz.i32(i32 %z, i1 true)
  %both = or i64 %most, 255
  ret i64 %both
}
