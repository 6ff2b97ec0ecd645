! flang crashes on `cancel do`.
! The compiler says: Stack dump:
! The compiler says: llvm::Function::addFnAttr(
! The compiler says: llvm::OpenMPIRBuilder::finalize(
#include "check.inc"
program cancel_do
  integer :: i, found, seen
  found = 0
  !$omp target parallel num_threads(4) private(seen) map(found)
  !$omp do
  do i = 1, 100
#ifdef AVOID
    !$omp atomic read
    seen = found
    if (seen /= 0) cycle
#endif
    if (i == 7) then
      !$omp atomic
      found = found + i
#ifndef AVOID
      !$omp cancel do
#endif
    end if
  end do
  !$omp end target parallel
  CHECK(found == 7)
  print '(a)', 'ok'
end program
