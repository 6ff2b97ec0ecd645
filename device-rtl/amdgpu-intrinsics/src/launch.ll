; What needs an address space that Rust cannot name.

; The grid's shape, from the implicit kernel arguments of code object versions 5 and 6.

declare align 8 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()

; The three counts, and the sizes along x and y. Most kernels need one of each, and wait for one load.
define internal i128 @shape() alwaysinline {
  %arguments = call dereferenceable(24) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %shape = load i128, ptr addrspace(4) %arguments, align 8, !invariant.load !{}, !noundef !{}
  ret i128 %shape
}

define i32 @amdgpu.workgroup.count(i32 %axis) alwaysinline {
  %shape = call i128 @shape()
  %words = bitcast i128 %shape to <4 x i32>
  %count = extractelement <4 x i32> %words, i32 %axis
  %is_some = icmp ne i32 %count, 0
  call void @llvm.assume(i1 %is_some)
  ret i32 %count
}

define i32 @amdgpu.workgroup.size(i32 %axis) alwaysinline {
  %is_x = icmp eq i32 %axis, 0
  br i1 %is_x, label %x, label %other
x:
  %shape = call i128 @shape()
  %words = bitcast i128 %shape to <4 x i32>
  %last = extractelement <4 x i32> %words, i32 3
  %along_x = and i32 %last, 2047
  %is_some = icmp ne i32 %along_x, 0
  call void @llvm.assume(i1 %is_some)
  ret i32 %along_x
other:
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
