! One scalar reduced across all teams, as `dot.c`.
#include "kernel.inc"
subroutine kernel(n, a, b, c, got, expected)
  integer(8) :: n, i
  real(8) :: a(n), b(n), c(n), got, expected
  got = 0
  !$omp target teams distribute parallel do reduction(+: got) map(to: a, b)
  do i = 1, n
    got = got + a(i) * b(i)
  end do
  expected = dot_product(a, b)
end subroutine
