; PASSES: lanework-runtime-features<apart>
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__lanework_global_uses_stops = global [1 x i8] zeroinitializer
; CHECK: define void @__lanework_abort()
@__lanework_global_uses_stops = global [1 x i8] zeroinitializer

define void @"stops:abort"() {
  ret void
}
