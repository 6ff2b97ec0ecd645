; PASSES: lanework-fortran<schedules>
target triple = "nvptx64-nvidia-cuda"

declare void @__lanework_chunks(i64, i64)
declare void @__kmpc_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i8)
declare void @__kmpc_distribute_for_static_loop_4u(ptr, ptr, ptr, i32, i32, i32, i32, i8)

; CHECK-LABEL: @loops(
; CHECK: load i32, ptr %record
; CHECK: [[TEAM:%.+]] = call i64 @llvm.umin.i64({{.*}}, i64 100)
; CHECK: call i64 @__lanework_share_of_thread(i64 [[TEAM]])
; CHECK: @sized, ptr %record, i32 100, i32 8, i32 %{{.+}}, i32 %{{.+}}, i8 0)
; CHECK: @plain, ptr %record, i32 100, i32 8, i32 0, i8 0)
define void @loops(ptr %record) {
  call void @__kmpc_distribute_for_static_loop_4u(ptr null, ptr @sized, ptr %record, i32 100, i32 8, i32 0, i32 0, i8 0)
  call void @__kmpc_for_static_loop_4u(ptr null, ptr @plain, ptr %record, i32 100, i32 8, i32 0, i8 0)
  ret void
}

; CHECK-NOT: call void @__lanework_chunks
define void @sized(i32 %iteration, ptr %shared) {
  %size = load i32, ptr %shared
  %wide = sext i32 %size to i64
  call void @__lanework_chunks(i64 %wide, i64 -1)
  ret void
}

define void @plain(i32 %iteration, ptr %shared) {
  ret void
}
