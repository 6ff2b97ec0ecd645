; PASSES: lanework-fortran<threadprivate>
target triple = "nvptx64-nvidia-cuda"

@mine = global [3 x i32] zeroinitializer
declare ptr @__lanework_threadprivate(ptr)

; CHECK: [[COPY:%.+]] = call ptr @__kmpc_threadprivate_cached(ptr null, i32 0, ptr @mine, i64 12, ptr null)
; CHECK: ret ptr [[COPY]]
define ptr @find() {
  %copy = call ptr @__lanework_threadprivate(ptr @mine)
  ret ptr %copy
}
