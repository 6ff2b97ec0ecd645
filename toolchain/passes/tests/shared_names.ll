; PASSES: lanework-shared-names<link>
target triple = "amdgcn-amd-amdhsa"

; CHECK: %lanework.shared.tile = type { [512 x i8] }
; CHECK: @tile.shared = internal addrspace(3) global %lanework.shared.tile undef
@_shared = internal addrspace(3) global [512 x i8] undef
; CHECK: @row.shared = internal addrspace(3) global %lanework.shared.row undef
@row.noted_shared = internal addrspace(3) global [64 x i8] undef
; CHECK: @value_shared = internal addrspace(3) global [4 x i8] undef
@value_shared = internal addrspace(3) global [4 x i8] undef

define void @kernel() !dbg !3 {
    #dbg_declare(ptr addrspacecast (ptr addrspace(3) @_shared to ptr), !4, !DIExpression(), !5)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "kernel", file: !1, type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "tile", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
