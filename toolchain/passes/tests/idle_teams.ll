; PASSES: lanework-idle-teams
target triple = "nvptx64-nvidia-cuda"

declare i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr, ptr, i32, i64)

define internal void @"_omp_initializer$"(ptr %own, ptr %original) {
  %slot = alloca ptr
  store ptr %original, ptr %slot
  %unused = load ptr, ptr %slot
  store i32 0, ptr %own
  ret void
}

define internal void @"_omp_initializer$.1"(ptr %own, ptr %original) {
  %slot = alloca ptr
  store ptr %original, ptr %slot
  %address = load ptr, ptr %slot
  %value = load i32, ptr %address
  store i32 %value, ptr %own
  ret void
}

; CHECK-LABEL: @starts_at_zero(
; CHECK: i32 1024, i64 -1)
define void @starts_at_zero(ptr %sum) {
  %slot = alloca ptr
  store ptr %sum, ptr %slot
  call void @"_omp_initializer$"(ptr null, ptr null)
  call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 4)
  ret void
}

; CHECK-LABEL: @starts_at_the_original(
; CHECK: i32 1024, i64 4)
define void @starts_at_the_original(ptr %sum) {
  %slot = alloca ptr
  store ptr %sum, ptr %slot
  call void @"_omp_initializer$.1"(ptr null, ptr null)
  call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 4)
  ret void
}

; CHECK-LABEL: @optimized(
; CHECK: i32 1024, i64 4)
define void @optimized(ptr %sum) {
  %own = load i32, ptr %sum
  call i32 @__kmpc_nvptx_teams_reduce_nowait_v2(ptr null, ptr null, i32 1024, i64 4)
  ret void
}
