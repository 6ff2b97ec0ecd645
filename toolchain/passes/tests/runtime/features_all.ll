; PASSES: lanework-runtime-features<all>
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__lanework_global_uses_stops = global [1 x i8] c"\01"
; CHECK: define void @abort()
@__lanework_global_uses_stops = global [1 x i8] zeroinitializer

define void @"stops:abort"() {
  ret void
}
