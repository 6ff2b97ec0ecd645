; The grid's shape, from the implicit kernel arguments of code object versions 5 and 6.
; Rust cannot name the address space of the pointer to them.

declare align 8 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

define i32 @amdgpu.workgroup.count.x() alwaysinline {
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %count = load i32, ptr addrspace(4) %arguments, align 4, !invariant.load !{}, !noundef !{}, !range !{i32 1, i32 0}
  ret i32 %count
}

define i32 @amdgpu.workgroup.size.x() alwaysinline {
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr inbounds i8, ptr addrspace(4) %arguments, i64 12
  %size = load i16, ptr addrspace(4) %field, align 4, !invariant.load !{}, !noundef !{}, !range !{i16 1, i16 1025}
  %wide = zext i16 %size to i32
  ret i32 %wide
}
