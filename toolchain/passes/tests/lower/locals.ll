; PASSES: lanework-lower<program>
target triple = "nvptx64-nvidia-cuda"

%settings = type { i8, i8, i8, i32, i32, i32, i32, i32, i32 }
@written_environment = constant { %settings } { %settings { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
@read_environment = constant { %settings } { %settings { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }
@large_environment = constant { %settings } { %settings { i8 0, i8 0, i8 1, i32 1, i32 128, i32 0, i32 0, i32 0, i32 0 } }

; CHECK: @written_shared = internal addrspace(3) externally_initialized global [4 x i8] undef, align 4

; CHECK-LABEL: @written(
; CHECK-NOT: @__kmpc_alloc_shared
; CHECK: store ptr addrspacecast (ptr addrspace(3) @written_shared to ptr), ptr %list
; CHECK-NOT: @__kmpc_free_shared
define ptx_kernel void @written() {
  %list = alloca ptr
  call i32 @__kmpc_target_init(ptr @written_environment, ptr null)
  %written = call align 4 ptr @__kmpc_alloc_shared(i64 4)
  store ptr %written, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @writes, ptr null, ptr %list, i64 1, i32 2)
  call void @__kmpc_free_shared(ptr %written, i64 4)
  call void @__kmpc_target_deinit()
  ret void
}

; Each thread gets a copy of a small variable that the region only reads.
; CHECK-LABEL: @read(
; CHECK: [[COPY:%.*]] = alloca [4 x i8]
; CHECK: store ptr [[COPY]], ptr %list
define ptx_kernel void @read() {
  %list = alloca ptr
  call i32 @__kmpc_target_init(ptr @read_environment, ptr null)
  %read = call align 4 ptr @__kmpc_alloc_shared(i64 4)
  store ptr %read, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @reads, ptr null, ptr %list, i64 1, i32 2)
  call void @__kmpc_free_shared(ptr %read, i64 4)
  call void @__kmpc_target_deinit()
  ret void
}

; This one is a byte more than a kernel's variables may take of shared memory.
; CHECK-LABEL: @large(
; CHECK: call align 4 ptr @__kmpc_alloc_shared(i64 32769)
define ptx_kernel void @large() {
  %list = alloca ptr
  call i32 @__kmpc_target_init(ptr @large_environment, ptr null)
  %large = call align 4 ptr @__kmpc_alloc_shared(i64 32769)
  store ptr %large, ptr %list
  call void @__kmpc_parallel_60(ptr null, i32 0, i32 1, i32 -1, i32 -1, ptr @writes, ptr null, ptr %list, i64 1, i32 2)
  call void @__kmpc_free_shared(ptr %large, i64 32769)
  call void @__kmpc_target_deinit()
  ret void
}

define internal void @writes(ptr %thread, ptr %bound, ptr %list) {
  %address = load ptr, ptr %list
  store i8 1, ptr %address
  ret void
}

define internal void @reads(ptr %thread, ptr %bound, ptr %list) {
  %address = load ptr, ptr %list
  %value = load i8, ptr %address
  ret void
}

; The runtime, cut down to what the pass looks for.
define i32 @__kmpc_target_init(ptr, ptr) "lanework-runtime" { ret i32 0 }
define void @__kmpc_target_deinit() "lanework-runtime" { ret void }
define void @__lanework_sync_block() "lanework-runtime" { ret void }
define void @__kmpc_parallel_60(ptr, i32, i32, i32, i32, ptr, ptr, ptr, i64, i32) "lanework-runtime" { ret void }
define ptr @__kmpc_alloc_shared(i64) "lanework-runtime" { ret ptr null }
define void @__kmpc_free_shared(ptr, i64) "lanework-runtime" { ret void }
