! After a `loop` construct that one thread runs, its variables have their last values.
program loop_variable
  implicit none
  integer :: i, j, last(2), cells(10, 10)
  !$omp target map(from: last, cells)
  !$omp loop collapse(2)
  do i = 1, 10
    do j = 10, 1, -3
      cells(j, i) = i
    end do
  end do
  last = [i, j]
  !$omp end target
  if (any(last /= [11, -2])) error stop 'wrong last values'
  print '(a)', 'ok'
end program
