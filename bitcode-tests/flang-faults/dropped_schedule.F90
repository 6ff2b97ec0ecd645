! flang drops `schedule` and `dist_schedule` on the device, so iterations are always dealt singly.
! Prints: got a wrong result at line 20
#include "check.inc"
program dropped_schedule
  use omp_lib
  integer :: i, first, owners(8)
#ifdef AVOID
  !$omp target parallel do num_threads(2) private(i) map(from: owners)
  do first = 1, 8, 4
    do i = first, first + 3
      owners(i) = omp_get_thread_num()
    end do
  end do
#else
  !$omp target parallel do num_threads(2) schedule(static, 4) map(from: owners)
  do i = 1, 8
    owners(i) = omp_get_thread_num()
  end do
#endif
  CHECK(all(owners == (/0, 0, 0, 0, 1, 1, 1, 1/)))
  print '(a)', 'ok'
end program
