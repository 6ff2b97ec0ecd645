! Checks formatted output into strings against the host's.
#include "check.inc"
module formats
  implicit none
  integer, parameter :: width = 150, lines = 9
contains
  subroutine show(x, k, text)
    !$omp declare target
    real(8), intent(in) :: x
    integer, intent(in) :: k
    character(width), intent(out) :: text(lines)
    write (text(1), '(a,1x,a3,a6,l2,i5,i0,i6.4,i1,sp,i4,ss,z9,o12,b0)') 'ab', 'cdefg', 'h', k > 0, k, k, k, k, k, k, k, abs(k)
    write (text(2), '(f12.3,f5.0,f4.3,1x,f0.2,2pf14.1)') x, x, x, x, x
    write (text(3), '(e12.4,es12.3,en14.2,d12.3,es12.3e3,e8.3,1pe12.4,-1pe12.4)') x, x, x, x, x, x, x, x
    write (text(4), '(g12.4,g14.2e3,"|",*(g0,:,","))') x, x, x, real(x), k, 'word', .true.
    write (text(5), '(2(es10.2,";"),t40,"it''s",tl6,a,tr5,2f8.2)') real(x), x, 'X', cmplx(k, -k)
    write (text(6), '(g0.3,1x,es0.2,3i3)') x, x, [1, 2, 3] * k
    write (text(7), *) k, 'and', k > 0
    write (text(8), '(z16,1x,i0.0,sp,f9.1)') x, k, x
    write (text(9), 10) k
10  format (i4, ' end', i4, ' never')
  end subroutine
end module

program fortran_formats
  use, intrinsic :: ieee_arithmetic
  use formats
  implicit none
  integer, parameter :: n = 12
  real(8) :: x(n)
  character(width) :: got(lines, n), expected(lines)
  integer :: i, line
  x(:10) = [0d0, 0.5d0, -1.5d0, 0.0996d0, 999.9996d0, -1234.5678d0, 1d-5, 2.5d10, 1d30, -3d-120]
  x(11:) = ieee_value(0d0, [ieee_negative_inf, ieee_quiet_nan])
  !$omp target parallel do map(to: x) map(from: got)
  do i = 1, n
    call show(x(i), 5 * i - 15, got(:, i))
  end do
  do i = 1, n
    call show(x(i), 5 * i - 15, expected)
    do line = 1, lines
      if (got(line, i) /= expected(line)) print '(a)', trim(got(line, i)), trim(expected(line))
    end do
  end do
  do i = 1, n
    call show(x(i), 5 * i - 15, expected)
    CHECK(all(got(:, i) == expected))
  end do
  print '(a)', 'ok'
end program
