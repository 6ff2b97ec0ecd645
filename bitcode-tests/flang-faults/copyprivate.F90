! flang loses a `single` construct that has `copyprivate`, so the build is stopped.
! The compiler says: lanework: error:
! The compiler says: copyprivate.F90:17: flang drops a `single` construct
#include "check.inc"
program copyprivate
  use omp_lib
  integer :: t, got(4)
  got = 0
#ifdef AVOID
  !$omp target parallel num_threads(4) map(got)
  !$omp single
  t = 7
  !$omp end single
#else
  !$omp target parallel num_threads(4) private(t) map(got)
  t = 0
  !$omp single
  t = 7
  !$omp end single copyprivate(t)
#endif
  got(omp_get_thread_num() + 1) = t
  !$omp end target parallel
  CHECK(all(got == 7))
  print '(a)', 'ok'
end program
