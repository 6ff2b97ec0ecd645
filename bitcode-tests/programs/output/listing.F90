! Prints the same on the host and then on the device, or stops there in the way of its argument.
program listing
  use iso_fortran_env
  implicit none
  integer :: how, i
  how = command_argument_count()
  if (how > 0) then
    !$omp target teams distribute parallel do num_teams(2)
    do i = 1, 200
      if (how == 1 .and. mod(i, 7) == 3) stop 42
      !$omp critical
      if (how == 2) write (error_unit, '(a)') 'last words'
      if (how == 2) error stop 'out of luck'
      !$omp end critical
    end do
  end if
  call show(3)
  flush (6)
  !$omp target
  call show(3)
  !$omp end target
end program

subroutine show(k)
  !$omp declare target
  integer :: k, squares(30), i
  do i = 1, 30
    squares(i) = i**k
  end do
  print *, 'text', ' 100%', k, -huge(1_8), int(k, 1), k > 2, 'more', .false.
  print *, 1.5 * k, 0.1, 0.0, -1e-3, 1e5, 1e6 * k, 1d0 / k, 1d300, 123456789d0
  print *
  write (*, *) cmplx(k, -0.25), cmplx(1, 2, 8), squares
  write (*, '(a,i4,es12.4/2(f6.2,:," and"))') 'formatted', k, -1.5d0, 0.25, 0.5, 0.75
  write (6, '(a,2x)', advance='no') 'open'
  print '(i0)', k
  flush (6)
  print *, 'a string that is too long for one record goes on in the next, where it has a blank in front'
end subroutine
