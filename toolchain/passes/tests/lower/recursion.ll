; PASSES: lanework-lower<program>
target triple = "amdgcn-amd-amdhsa"

define void @walk() {
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @calls_back, ptr null, ptr null, i64 1, i32 2)
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @leaf, ptr null, ptr null, i64 1, i32 2)
  ret void
}

; CHECK: define internal void @calls_back({{.*}}) {
define internal void @calls_back(ptr %thread, ptr %bound, ptr %list) norecurse {
  call void @walk()
  ret void
}

; CHECK: define internal void @leaf({{.*}}) [[KEPT:#[0-9]+]] {
; CHECK: attributes [[KEPT]] = { norecurse }
define internal void @leaf(ptr %thread, ptr %bound, ptr %list) norecurse {
  ret void
}

; The runtime, cut down to what the pass looks for.
define void @__lanework_sync_block() "lanework-runtime" { ret void }
define void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) "lanework-runtime" { ret void }
