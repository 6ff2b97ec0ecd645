! flang fails on `sections` for AMD.
! The compiler says: Call parameter type does not match function signature!
! The compiler says: call void @__kmpc_for_static_init_4u(
#include "check.inc"
program sections
  integer :: a, b, i
#ifdef AVOID
  !$omp target parallel do map(from: a, b)
  do i = 1, 2
    if (i == 1) a = 1
    if (i == 2) b = 2
  end do
#else
  !$omp target map(from: a, b)
  !$omp parallel sections
  a = 1
  !$omp section
  b = 2
  !$omp end parallel sections
  !$omp end target
#endif
  CHECK(a == 1 .and. b == 2)
  print '(a)', 'ok'
end program
