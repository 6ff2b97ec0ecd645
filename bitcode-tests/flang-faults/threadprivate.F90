! In a procedure, flang gives all threads one copy of a `threadprivate` variable.
! Prints: got a wrong result at line 30
#include "check.inc"
module tally
#ifndef AVOID
  integer :: mine = 5
  !$omp threadprivate(mine)
#endif
contains
#ifdef AVOID
  integer function bump(k, mine)
#else
  integer function bump(k, ignored)
#endif
    !$omp declare target
    mine = mine + k
    !$omp barrier
    bump = mine
  end function
end module

program threadprivate
  use omp_lib
  use tally, only: bump
  integer :: got(4), own
  !$omp target parallel num_threads(4) private(own) map(from: got)
  own = 5
  got(omp_get_thread_num() + 1) = bump(omp_get_thread_num(), own)
  !$omp end target parallel
  CHECK(all(got == [5, 6, 7, 8]))
  print '(a)', 'ok'
end program
