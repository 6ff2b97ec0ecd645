; PASSES: lanework-runtime-statics<needed>
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: @level = weak hidden addrspace(3) externally_initialized global i32 undef, align 4
; CHECK-DAG: @sized_at_launch = external addrspace(3) global [0 x i8], align 16
; CHECK-DAG: @environment = weak protected addrspace(4) externally_initialized global i32 0
; CHECK-DAG: @llvm.used = {{.*}} [1 x ptr] {{.*}} @environment
@level = addrspace(1) global i32 0, section "lanework.shared", align 4
@sized_at_launch = addrspace(1) global i8 0, section "lanework.dynamic", align 16
@environment = addrspace(1) constant i32 0, section "lanework.constant"

; CHECK: store i32 1, ptr addrspacecast (ptr addrspace(3) @level to ptr)
define void @enter() {
  store i32 1, ptr addrspacecast (ptr addrspace(1) @level to ptr)
  ret void
}
