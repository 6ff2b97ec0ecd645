! Critical constructs of one name exclude each other, whether they are in Fortran or in C.
#include "check.inc"
program mixed_critical
  implicit none
  interface
    subroutine count_in_c(count) bind(c)
      integer :: count
    end subroutine
  end interface
  integer :: count, i
  count = 0
  !$omp target parallel do num_threads(256) map(count)
  do i = 1, 256
    if (i <= 128) then
      call count_in_c(count)
    else
      !$omp critical (tally)
      count = count + 1
      !$omp end critical (tally)
    end if
  end do
  CHECK(count == 256)
  print '(a)', 'ok'
end program
