; PASSES: lanework-runtime-member<stops>,globaldce
target triple = "nvptx64-nvidia-cuda"

; CHECK: @__lanework_global_uses_stops = weak hidden addrspace(1) global i8 1
; CHECK-NOT: define
; CHECK: declare hidden void @__lanework_abort()
; CHECK: define weak hidden void @abort()
; CHECK: call void @__lanework_abort()
@__lanework_global_uses_stops = global [1 x i8] zeroinitializer

define void @"stops:abort"() {
  ret void
}
