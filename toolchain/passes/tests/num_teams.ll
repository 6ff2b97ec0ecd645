; PASSES: lanework-num-teams
target triple = "x86_64-pc-linux-gnu"

%arguments = type { i32, i32, ptr, ptr, ptr, ptr, ptr, ptr, i64, i64, [3 x i32], [3 x i32], i32 }

declare i32 @__tgt_target_kernel(ptr, i64, i32, i32, ptr, ptr)
declare void @__kmpc_push_num_teams(ptr, i32, i32, i32)

; CHECK-LABEL: @dropped(
; CHECK: [[TEAMS:%.*]] = trunc i64 %teams to i32
; CHECK-NEXT: [[FIELD:%.*]] = getelementptr inbounds %arguments, ptr %record, i32 0, i32 10
; CHECK-NEXT: store i32 [[TEAMS]], ptr [[FIELD]]
; CHECK-NEXT: @__tgt_target_kernel(ptr null, i64 -1, i32 [[TEAMS]],
define void @dropped(i64 %teams) {
  %record = alloca %arguments
  %status = call i32 @__tgt_target_kernel(ptr null, i64 -1, i32 -1, i32 0, ptr null, ptr %record)
  %failed = icmp ne i32 %status, 0
  br i1 %failed, label %on_host, label %done
on_host:
  call void @__omp_offloading_main_l1(i64 %teams)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @passed(
; CHECK-NOT: store
; CHECK: @__tgt_target_kernel(ptr null, i64 -1, i32 4,
define void @passed(i64 %teams) {
  %record = alloca %arguments
  %status = call i32 @__tgt_target_kernel(ptr null, i64 -1, i32 4, i32 0, ptr null, ptr %record)
  %failed = icmp ne i32 %status, 0
  br i1 %failed, label %on_host, label %done
on_host:
  call void @__omp_offloading_main_l1(i64 %teams)
  br label %done
done:
  ret void
}

define internal void @__omp_offloading_main_l1(i64 %teams) {
  %slot = alloca i64
  store i64 %teams, ptr %slot
  %clause = load i32, ptr %slot
  call void @__kmpc_push_num_teams(ptr null, i32 0, i32 %clause, i32 0)
  ret void
}
