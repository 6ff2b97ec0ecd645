! A ticket lock of ordered atomics. On AMD, `lanework_yield` gives its kernel one thread a warp.
#include "check.inc"
program spinning
  use omp_lib
  use lanework
  implicit none
  integer :: drawn, served, entries, threads, ticket, now
  drawn = 0
  served = 0
  entries = 0
  !$omp target parallel num_threads(128) private(ticket, now) map(drawn, served, entries, threads)
  !$omp atomic capture
  ticket = drawn
  drawn = drawn + 1
  !$omp end atomic
  do
    !$omp atomic read seq_cst
    now = served
    if (now == ticket) exit
    call lanework_yield()
  end do
  entries = entries + 1
  threads = omp_get_num_threads()
  !$omp atomic update seq_cst
  served = served + 1
  !$omp end target parallel
  CHECK(threads >= 2 .and. entries == threads)
  print '(a)', 'ok'
end program
