! Checks on the host, for Fortran programs. Include this before the program.
#define CHECK(condition) call check(condition, __LINE__)

subroutine check(holds, line)
  logical :: holds
  if (holds) return
  print '(a,i0)', 'got a wrong result at line ', line
  stop 1
end subroutine
