! flang stops at `private` on a `target` that is not combined with another construct.
! The compiler says: not yet implemented: Unhandled clause PRIVATE in TARGET construct
#include "check.inc"
program target_private
  integer :: t, got
#ifdef AVOID
  !$omp target map(from: got)
#else
  !$omp target private(t) map(from: got)
#endif
  t = 3
  got = t
  !$omp end target
  CHECK(got == 3)
  print '(a)', 'ok'
end program
