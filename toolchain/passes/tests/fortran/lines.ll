; PASSES: lanework-fortran<lines>
target triple = "nvptx64-nvidia-cuda"

; CHECK: call void @callback(), !dbg
; CHECK-LABEL: define void @callback(
; CHECK-NEXT: ret void{{$}}
; CHECK: ![[UNIT:[0-9]+]] = distinct !DICompileUnit({{.*}}DebugDirectivesOnly
; CHECK: !DISubprogram(name: "work"{{.*}} unit: ![[UNIT]]
define void @work() !dbg !2 {
  call void @callback()
  ret void
}

define void @callback() {
  ret void, !dbg !DILocation(line: 3, scope: !2)
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_Fortran95, file: !1, emissionKind: NoDebug)
!1 = !DIFile(filename: "work.f90", directory: "")
!2 = distinct !DISubprogram(name: "work", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!3 = !DISubroutineType(types: !{})
!4 = !{i32 2, !"Debug Info Version", i32 3}
