; What needs an address space that Rust cannot name.

; The grid's shape, from the implicit kernel arguments of code object versions 5 and 6.

declare align 8 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

define i32 @amdgpu.workgroup.count(i32 %axis) alwaysinline {
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr inbounds i32, ptr addrspace(4) %arguments, i32 %axis
  %count = load i32, ptr addrspace(4) %field, align 4, !invariant.load !{}, !noundef !{}, !range !{i32 1, i32 0}
  ret i32 %count
}

define i32 @amdgpu.workgroup.size(i32 %axis) alwaysinline {
  %arguments = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %sizes = getelementptr inbounds i8, ptr addrspace(4) %arguments, i64 12
  %field = getelementptr inbounds i16, ptr addrspace(4) %sizes, i32 %axis
  %size = load i16, ptr addrspace(4) %field, align 2, !invariant.load !{}, !noundef !{}, !range !{i16 1, i16 1025}
  %wide = zext i16 %size to i32
  ret i32 %wide
}

define i64 @amdgpu.dispatch.packet() alwaysinline {
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %address = ptrtoint ptr addrspace(4) %packet to i64
  ret i64 %address
}
