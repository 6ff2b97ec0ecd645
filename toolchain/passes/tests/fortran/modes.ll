; PASSES: lanework-fortran<modes>
target triple = "nvptx64-nvidia-cuda"

; CHECK: @private_kernel_environment = {{.*}} { i8 0, i8 1, i8 2 }
; CHECK: @visible_kernel_environment = {{.*}} { i8 0, i8 1, i8 1 }
; CHECK: @visible_exec_mode = constant i8 1
@private_kernel_environment = constant { { i8, i8, i8 } } { { i8, i8, i8 } { i8 0, i8 1, i8 2 } }
@visible_kernel_environment = constant { { i8, i8, i8 } } { { i8, i8, i8 } { i8 0, i8 1, i8 2 } }
@visible_exec_mode = constant i8 2

declare i32 @__kmpc_target_init(ptr, ptr)

define void @private(ptr %mapped) {
  %local = alloca i32
  call i32 @__kmpc_target_init(ptr @private_kernel_environment, ptr null)
  store i32 1, ptr %local
  ret void
}

define void @visible(ptr %mapped) {
  call i32 @__kmpc_target_init(ptr @visible_kernel_environment, ptr null)
  store i32 1, ptr %mapped
  ret void
}
