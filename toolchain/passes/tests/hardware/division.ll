; PASSES: lanework-hardware<division>
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @too_long_for_a_real(
; CHECK: %[[HIDDEN:.*]] = call i32 asm "", "=v,0"(i32 %a)
; CHECK-NEXT: udiv i32 %[[HIDDEN]], %b
define i32 @too_long_for_a_real(i23 %x, i8 %y) {
  %a = zext i23 %x to i32
  %b = zext i8 %y to i32
  %quotient = udiv i32 %a, %b
  ret i32 %quotient
}

; CHECK-LABEL: @assumed_short(
; CHECK: asm
define i32 @assumed_short(i32 %a, i8 %y) {
  %is_short = icmp ult i32 %a, 16777216
  call void @llvm.assume(i1 %is_short)
  %b = zext i8 %y to i32
  %rest = urem i32 %a, %b
  ret i32 %rest
}

; CHECK-LABEL: @may_overflow(
; CHECK: sdiv i64 %a, %b
; CHECK: icmp eq i64 %b, -1
; CHECK: select
define i64 @may_overflow(i32 %x, i32 %y) {
  %a = sext i32 %x to i64
  %b = sext i32 %y to i64
  %quotient = sdiv i64 %a, %b
  ret i64 %quotient
}

; CHECK-LABEL: @left_alone(
; CHECK-NOT: asm
; CHECK-NOT: select
; CHECK: ret
define i32 @left_alone(i22 %x, i24 %y, i32 %whole) {
  %a = zext i22 %x to i32
  %b = zext i24 %y to i32
  %exact = udiv i32 %a, %b
  %by_constant = udiv i32 %b, 7
  %full = sdiv i32 %whole, %by_constant
  %sum = add i32 %exact, %full
  ret i32 %sum
}
