; PASSES: lanework-hardware<sign-shifts>
target triple = "nvptx64-nvidia-cuda"

; CHECK: shl i32 %x, 31
; CHECK: shl nsw i32 %x, 30
; CHECK: shl i16 %y, 15
; CHECK: shl <2 x i32> %z
define void @shifts(i32 %x, i16 %y, <2 x i32> %z) {
  %top = shl nsw i32 %x, 31
  %below = shl nsw i32 %x, 30
  %short = shl nsw i16 %y, 15
  %pair = shl nsw <2 x i32> %z, <i32 1, i32 31>
  ret void
}
