! Locks by their external names. On AMD the kernel has one thread a warp.
#include "check.inc"
program locks
  implicit none
  integer, external :: omp_get_num_threads
  integer :: threads, entries
  integer(8) :: lock
  entries = 0; lock = 1
  !$omp target map(lock, entries, threads)
  call omp_init_lock(lock)
  !$omp parallel
  call omp_set_lock(lock)
  entries = entries + 1
  threads = omp_get_num_threads()
  call omp_unset_lock(lock)
  !$omp end parallel
  !$omp end target
  CHECK(entries == threads .and. threads > 1)
  print '(a)', 'ok'
end program
