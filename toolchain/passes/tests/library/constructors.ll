; PASSES: lanework-library<constructor-names>,lanework-library<constructors>
target triple = "amdgcn-amd-amdhsa"

; CHECK: ptr @[[NAME:construct_[0-9a-f]+]], ptr null }, {{.*}} ptr @other, ptr null }, {{.*}} ptr @repeated, ptr null }
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @construct, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @other, ptr null },
  { i32, ptr, ptr } { i32 65535, ptr @construct, ptr null }]

; CHECK: define weak_odr hidden void @[[NAME]](
define internal void @construct() {
  ret void
}

define void @other() {
  ret void
}
