// PASSES: lanework-loops,lanework-regions,lanework-fuse-reductions,lanework-unroll-reductions,lanework-reductions

// All items cross the league in one record, and the last team folds in a region.
// CHECK-LABEL: define internal void @{{.*}}mixed_l{{[0-9]+}}_omp_outlined(
// CHECK: call i32 @__lanework_reduce_contribute({{.*}}, i32 16, ptr @_omp_reduction_combine{{.*}}, ptr null, ptr %
// CHECK: call void @__kmpc_parallel_60({{.*}} @_omp_reduction_fold_teams
// CHECK: call i32 @__lanework_reduce_result(

// The region leaves its parts to the league, and its loop is unrolled.
// CHECK-LABEL: define internal void @{{.*}}mixed_l{{[0-9]+}}_omp_outlined_omp_outlined(
// CHECK: call i32 @__lanework_reduce_team(ptr @{{[0-9]+}}, i64 -6917529027641081856,
// CHECK-COUNT-4: fadd double
void mixed(long n, double *a, double sum, int high) {
#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(max : high)
  for (long i = 0; i < n; i++)
    sum += a[i], high = i;
}

// CHECK-LABEL: define internal void @{{.*}}words_l{{[0-9]+}}_omp_outlined(
// CHECK: call i32 @__lanework_reduce_team({{.*}}, ptr @_omp_reduction_fold_warp
void words(int sum, unsigned low) {
#pragma omp target parallel reduction(+ : sum) reduction(min : low)
  sum++, low = 1;
}

// This is too large for a record. The shuffle's variable gets room for its last word.
// CHECK-LABEL: define internal void @{{.*}}large_l{{[0-9]+}}_omp_outlined(
// CHECK: call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(
// CHECK: alloca [206 x i8], align 8
void large(short *counts) {
#pragma omp target parallel reduction(+ : counts[0 : 101])
  counts[0]++;
}

// CHECK: call i32 @llvm.nvvm.redux.sync.add(
// CHECK: call i32 @llvm.nvvm.redux.sync.umin(
