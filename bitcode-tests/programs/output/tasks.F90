! Tasks where flang can compile them: for NVIDIA, in a procedure that the region calls.
#include "check.inc"
program tasks
  use omp_lib
  integer :: i, chain, threads, squares(20)
  chain = 1; squares = 0
  !$omp target parallel num_threads(64) map(chain, squares, threads)
  !$omp single
  threads = omp_get_num_threads()
  call spawn(chain, squares)
  !$omp end single
  !$omp end target parallel
  CHECK(all(squares == (/(i * i, i = 1, 20)/)) .and. chain == 802 .and. threads == 64)
  print '(a)', 'ok'
end program

subroutine spawn(chain, squares)
  !$omp declare target
  integer :: i, chain, squares(20)
  !$omp taskgroup
  do i = 1, 20
    !$omp task firstprivate(i) shared(squares)
    squares(i) = i * i
    !$omp end task
  end do
  !$omp end taskgroup
  !$omp task depend(inout: chain) shared(chain, squares)
  chain = chain + squares(20)
  !$omp end task
  !$omp task depend(inout: chain) shared(chain)
  chain = 2 * chain
  !$omp end task
  !$omp taskwait
end subroutine
