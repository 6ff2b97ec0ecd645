; PASSES: lanework-fortran<locals>
target triple = "nvptx64-nvidia-cuda"

; CHECK: %fixed = alloca i32, i64 4
; CHECK-NEXT: br label %later
; CHECK: %automatic = alloca i32, i64 %length
define void @work(i64 %length) {
  br label %later
later:
  %fixed = alloca i32, i64 4
  %automatic = alloca i32, i64 %length
  ret void
}
