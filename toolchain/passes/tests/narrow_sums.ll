; PASSES: lanework-narrow-sums
target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @less_two(
; CHECK-NEXT: [[WORD:%.*]] = trunc i64 %argument to i32
; CHECK-NEXT: [[SUM:%.*]] = add i32 [[WORD]], -2
; CHECK-NEXT: [[WIDE:%.*]] = sext i32 [[SUM]] to i64
; CHECK-NEXT: ret i64 [[WIDE]]
define i64 @less_two(i64 %argument) {
  %up = shl i64 %argument, 32
  %sum = add i64 %up, -8589934592
  %down = ashr exact i64 %sum, 32
  ret i64 %down
}

; CHECK-LABEL: @other_width(
; CHECK: ashr i64 %sum, 31
define i64 @other_width(i64 %argument) {
  %up = shl i64 %argument, 32
  %sum = add i64 %up, -8589934592
  %down = ashr i64 %sum, 31
  ret i64 %down
}
