! flang crashes on a statement that uses the reduction of `teams`, beside a `distribute parallel do`.
! The compiler says: Stack dump:
! The compiler says: llvm::OpenMPIRBuilder::calculateCanonicalLoopTripCount(
#include "check.inc"
program teams_statement
  integer :: i, total, cells(8)
  total = 0
  !$omp target teams num_teams(1) reduction(+: total) map(from: cells)
  total = total + 1
#ifdef AVOID
  !$omp parallel
  !$omp do
#else
  !$omp distribute parallel do
#endif
  do i = 1, 8
    cells(i) = i
  end do
#ifdef AVOID
  !$omp end do
  !$omp end parallel
#endif
  !$omp end target teams
  CHECK(total == 1 .and. sum(cells) == 36)
  print '(a)', 'ok'
end program
