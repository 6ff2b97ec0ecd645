// PASSES: lanework-loops,lanework-regions,lanework-fuse-reductions,lanework-unroll-reductions,lanework-reductions

struct Sum {
  int *at;
};
#pragma omp declare reduction(+ : Sum : *omp_out.at += *omp_in.at)
#pragma omp declare reduction(max : Sum : omp_out = omp_in.at > omp_out.at ? omp_in : omp_out)

// CHECK-LABEL: define internal void @{{.*}}follows{{.*}}_omp_outlined(
// CHECK: call i32 @__lanework_reduce_hold(
// CHECK: call i32 @__lanework_reduce_is_turn(
// CHECK: call void @__lanework_reduce_end_turn(
// CHECK: call void @__lanework_reduce_let_go(
void follows(Sum sum) {
#pragma omp target teams reduction(+ : sum)
  sum.at = nullptr;
}

// CHECK-LABEL: define internal void @{{.*}}copies{{.*}}_omp_outlined(
// CHECK: call i32 @__lanework_reduce_team(
void copies(Sum sum) {
#pragma omp target parallel reduction(max : sum)
  sum.at = nullptr;
}
