; PASSES: lanework-runtime<atomics>
target triple = "nvptx64-nvidia-cuda"

; STOPS
; CHECK: lanework: an atomic in careless has no scope
define void @careless() {
  fence release
  ret void
}
