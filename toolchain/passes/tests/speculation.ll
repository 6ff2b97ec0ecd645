; PASSES: lanework-speculation
target triple = "nvptx64-nvidia-cuda"

declare i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr, i64, ptr, ptr, ptr)

; CHECK: has_result:
; CHECK-NEXT: call void @llvm.sideeffect()
; CHECK-NEXT: load i32, ptr %sum
; CHECK: done:
; CHECK-NEXT: ret void
define void @region(ptr %list, ptr %sum) {
  %answer = call i32 @__kmpc_nvptx_parallel_reduce_nowait_v2(ptr null, i64 4, ptr %list, ptr null, ptr null)
  %is_chosen = icmp eq i32 %answer, 1
  br i1 %is_chosen, label %has_result, label %done
has_result:
  %old = load i32, ptr %sum
  br label %done
done:
  ret void
}
