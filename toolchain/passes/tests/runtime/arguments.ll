; PASSES: lanework-runtime<arguments>
target triple = "amdgcn-amd-amdhsa"

; CHECK: define i32 @_Rstart(ptr %environment) {
; CHECK: define i32 @start(ptr addrspace(1) %0) {
; CHECK: [[GENERIC:%.*]] = addrspacecast ptr addrspace(1) %0 to ptr
; CHECK: call i32 @_Rstart(ptr [[GENERIC]])
define i32 @start(ptr %environment) section "lanework.global_argument" {
  ret i32 0
}
