! Set-up and checking for the Fortran kernels, as in `kernel.h`.
program benchmark
  implicit none
  integer(8) :: n, i
  real(8) :: got, expected
  real(8), allocatable :: a(:), b(:), c(:)
  character(20) :: argument
  n = 65536
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) n
  n = max(n, 4096_8)
  a = [(mod(i, 16_8), i = 0, n - 1)]
  b = a
  c = a
  call kernel(n, a, b, c, got, expected)
  if (got /= expected) then
    print '(2(a,g0))', 'got ', got, ', expected ', expected
    stop 1
  end if
  print '(a)', 'ok'
end program
