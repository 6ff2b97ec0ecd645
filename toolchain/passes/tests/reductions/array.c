// PASSES: lanework-loops,lanework-regions,lanework-fuse-reductions,lanework-unroll-reductions,lanework-reductions

// With no item left for the league, the host allocates no records.
// CHECK: counts_l{{[0-9]+}}_kernel_environment = {{.*}}, i32 0 }, ptr @
// CHECK-LABEL: define internal void @{{.*}}counts_l{{[0-9]+}}_omp_outlined(
// CHECK-NOT: teams_reduce
// CHECK-LABEL: define internal void @{{.*}}counts_l{{[0-9]+}}_omp_outlined_omp_outlined(
// CHECK: call ptr @__lanework_reduce_array_start(
// CHECK-DAG: atomicrmw add {{.*}}, i32 1 syncscope("device") monotonic
// CHECK-DAG: atomicrmw max
// CHECK: call void @__lanework_reduce_array_finish(
void counts(int n, int *keys, int *bins, int *high) {
#pragma omp target teams distribute parallel for reduction(+ : bins[0 : 64]) reduction(max : high[0 : 64])
  for (int i = 0; i < n; i++) {
    bins[keys[i]]++;
    if (high[keys[i]] < i)
      high[keys[i]] = i;
  }
}

// Each of these keeps its private copies: the first reads an element, the second sums in floating
// point, and the third is better off in registers.
// CHECK-NOT: call {{.*}}@__lanework_reduce_array_start(
void reads(int *keys, int *bins, double *weights) {
#pragma omp target parallel for reduction(+ : bins[0 : 64])
  for (int i = 0; i < 999; i++)
    keys[i] = bins[keys[i]]++;
#pragma omp target parallel for reduction(+ : weights[0 : 64])
  for (int i = 0; i < 999; i++)
    weights[keys[i]] += 0.1;
#pragma omp target parallel for reduction(+ : bins[0 : 3])
  for (int i = 0; i < 999; i++)
    for (int axis = 0; axis < 3; axis++)
      bins[axis] += keys[i];
}
