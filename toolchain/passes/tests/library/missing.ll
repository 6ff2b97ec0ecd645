; PASSES: lanework-library<missing>
; STOPS
target triple = "amdgcn-amd-amdhsa"

declare void @_FortranAUnused()
declare ptr @_FortranAioBeginOpenUnit(i32)

; CHECK: lanework: {{.*}} in open: a kernel cannot run this statement for input or output, which needs `ioBeginOpenUnit`
define void @open() {
  call ptr @_FortranAioBeginOpenUnit(i32 7)
  ret void
}
