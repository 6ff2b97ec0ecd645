! Streaming loop, as `triad.c`: the runtime should vanish.
#include "kernel.inc"
subroutine kernel(n, a, b, c, got, expected)
  integer(8) :: n, i
  real(8) :: a(n), b(n), c(n), got, expected
  !$omp target teams distribute parallel do map(from: a) map(to: b, c)
  do i = 1, n
    a(i) = b(i) + 2 * c(i)
  end do
  got = count(a /= 3 * b)
  expected = 0
end subroutine
