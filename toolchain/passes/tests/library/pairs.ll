; PASSES: lanework-library<pairs>
; STOPS
target triple = "nvptx64-nvidia-cuda"

define void @agreed_({ ptr, i64 } %word) {
  ret void
}

define void @greet_({ ptr, i64 } %word) {
  call void @agreed_({ ptr, i64 } %word)
  ret void
}

; CHECK: lanework: {{.*}} in in_c: this call and `greet_` differ
define void @in_c(ptr %word) {
  call void @greet_(ptr %word, i64 5)
  ret void
}
