; PASSES: lanework-dispatch
target triple = "nvptx64-nvidia-cuda"

declare void @__kmpc_dispatch_init_4(ptr, i32, i32, i32, i32, i32, i32)
declare i32 @__kmpc_dispatch_next_4(ptr, i32)

; The code of `dynamic` is 35. The flags that say "known" and "chunks of one" add 196608.
; CHECK: @__kmpc_dispatch_next_4(ptr null, i32 196643)
define void @dynamic(i32 %thread) {
  call void @__kmpc_dispatch_init_4(ptr null, i32 %thread, i32 35, i32 0, i32 99, i32 1, i32 1)
  br label %next
next:
  call i32 @__kmpc_dispatch_next_4(ptr null, i32 %thread)
  ret void
}
