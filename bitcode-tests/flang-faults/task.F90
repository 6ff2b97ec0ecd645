! flang crashes on any `task` for AMD, and for NVIDIA on one that is written inside a region.
! The compiler says: Stack dump:
! The compiler says: llvm::OpenMPIRBuilder::finalize(
#include "check.inc"
program task
  integer :: got
  !$omp target map(from: got)
#ifndef AVOID
  !$omp task shared(got)
#endif
  got = 3
#ifndef AVOID
  !$omp end task
#endif
  !$omp end target
  CHECK(got == 3)
  print '(a)', 'ok'
end program
