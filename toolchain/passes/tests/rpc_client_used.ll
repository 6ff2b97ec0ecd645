; PASSES: lanework-rpc-client
target triple = "amdgcn-amd-amdhsa"

; CHECK: @__llvm_rpc_client = weak protected
@__llvm_rpc_client = weak protected addrspace(1) global i64 0

define i64 @print() {
  %port = load i64, ptr addrspace(1) @__llvm_rpc_client
  ret i64 %port
}
