; PASSES: lanework-rpc-client
target triple = "amdgcn-amd-amdhsa"

; CHECK-NOT: @__llvm_rpc_client
; CHECK: @other =
; CHECK-NOT: @__llvm_rpc_client
@__llvm_rpc_client = weak protected addrspace(1) global i64 0
@other = weak protected addrspace(1) global i64 0
