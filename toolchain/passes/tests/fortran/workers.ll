; PASSES: lanework-fortran<workers>
target triple = "amdgcn-amd-amdhsa"

; CHECK: @kernel_environment = {{.*}} { i8 1, i8 1, i8 1, i32 1, i32 192 }
@kernel_environment = constant { { i8, i8, i8, i32, i32 } } { { i8, i8, i8, i32, i32 } { i8 1, i8 1, i8 1, i32 1, i32 128 } }

declare i32 @__kmpc_target_init(ptr, ptr)
declare void @__kmpc_target_deinit()
declare void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32)

; CHECK-LABEL: define void @kernel(
; CHECK-NEXT: call i32 @__kmpc_target_init(
; CHECK: kernel.code:
; CHECK-NEXT: [[FRAME:%.*]] = call align 16 ptr @__kmpc_alloc_shared(i64 16)
; CHECK-NEXT: [[COUNT:%.*]] = getelementptr inbounds { i32, { ptr } }, ptr [[FRAME]], i32 0, i32 0
; CHECK-NEXT: [[RECORD:%.*]] = getelementptr inbounds { i32, { ptr } }, ptr [[FRAME]], i32 0, i32 1
; CHECK-NEXT: store ptr [[COUNT]], ptr [[RECORD]]
; CHECK-NEXT: call void @llvm.memset.p0.i64(ptr [[COUNT]],
; CHECK-NEXT: ptr @kernel..omp_par, ptr @kernel..wrapper, ptr [[RECORD]], i64 1,
; CHECK-NEXT: call void @__kmpc_free_shared(ptr [[FRAME]], i64 16)
; CHECK-NEXT: call void @__kmpc_target_deinit()
define void @kernel() "amdgpu-flat-work-group-size"="1,128" {
  %count = alloca i32, addrspace(5)
  %record = alloca { ptr addrspace(5) }, addrspace(5)
  %generic = addrspacecast ptr addrspace(5) %record to ptr
  call i32 @__kmpc_target_init(ptr @kernel_environment, ptr null)
  store ptr addrspace(5) %count, ptr %generic
  call void @llvm.memset.p5.i64(ptr addrspace(5) %count, i8 0, i64 4, i1 false)
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @kernel..omp_par, ptr null, ptr %generic, i64 1, i32 0)
  call void @__kmpc_target_deinit()
  ret void
}

; CHECK-LABEL: define internal void @kernel..omp_par(
; CHECK-NEXT: alloca i32, align 4, addrspace(5)
; CHECK: %count = load ptr, ptr %record
; CHECK: store i32 1, ptr %count
define internal void @kernel..omp_par(ptr %thread, ptr %bound, ptr %record) {
  %own = alloca i32, addrspace(5)
  %count = load ptr addrspace(5), ptr %record
  store i32 1, ptr addrspace(5) %count
  ret void
}

; CHECK-LABEL: define internal void @kernel..wrapper(i16 %0, i32 %1)
; CHECK: call void @__kmpc_get_shared_variables(
; CHECK: call void @kernel..omp_par(
; CHECK: "amdgpu-flat-work-group-size"="1,192"
