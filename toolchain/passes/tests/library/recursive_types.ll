; PASSES: lanework-library<recursive-types>
target triple = "nvptx64-nvidia-cuda"

; CHECK: @_QMmEXdtXnode = constant { ptr } { ptr @_QMmEXcXnode }
; CHECK: @_QMmEXcXnode = constant [2 x ptr] [ptr inttoptr (i64 1 to ptr), ptr @_QMmEXdtXleaf]
; CHECK: @recursive_types = internal global [1 x ptr] [ptr @_QMmEXdtXnode]
; CHECK: @__lanework_global_RECURSIVE_TYPES = internal addrspace(1) global ptr @recursive_types
@_QMmEXdtXleaf = constant { ptr } zeroinitializer
@_QMmEXdtXnode = constant { ptr } { ptr @_QMmEXcXnode }
@_QMmEXcXnode = constant [2 x ptr] [ptr @_QMmEXdtXnode, ptr @_QMmEXdtXleaf]
@__lanework_global_RECURSIVE_TYPES = addrspace(1) global [8 x i8] zeroinitializer

define void @work() {
  ret void
}
