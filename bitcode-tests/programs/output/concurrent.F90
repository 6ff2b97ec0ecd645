! Checks `do concurrent` on the device, with `local`, `shared` and `reduce`. It needs a flag of its own.
#include "check.inc"
program concurrent
  implicit none
  interface
    pure logical(4) function on_host() bind(c, name='omp_is_initial_device')
    end function
  end interface
  type cell
    real(8) :: mass
  end type
  real(8), allocatable :: a(:, :)
  type(cell) :: cells(10)
  real(8) :: total, t, base
  integer :: i, j, most, hosts, bins(2)
  logical :: holds
  allocate (a(10, 0:6))
  base = 100
  do concurrent (i = 1:10, j = 0:6) local(t) shared(a)
    t = i + 10 * j
    a(i, j) = t + base
  end do
  CHECK(sum(a) == 7000 + 35 * 71)
  total = 1
  most = 0
  hosts = 0
  holds = .true.
  do concurrent (i = 1:10:3, j = 0:6, j /= 6) reduce(+: total, hosts) reduce(max: most) reduce(.and.: holds)
    total = total + a(i, j)
    most = max(most, i * j)
    holds = holds .and. j < 5
    if (on_host()) hosts = hosts + 1
  end do
  CHECK(total == 1 + sum(a(1:10:3, :5)) .and. most == 50 .and. .not. holds .and. hosts == 0)
  bins = 0
  do concurrent (i = 1:10) reduce(+: bins)
    bins(mod(i, 2) + 1) = bins(mod(i, 2) + 1) + i
  end do
  CHECK(all(bins == [30, 25]))
  do concurrent (i = 1:10)
    cells(i)%mass = 0
    do concurrent (j = 0:6)
      a(i, j) = j
    end do
    cells(i)%mass = sum(a(i, :))
  end do
  CHECK(all(cells%mass == 21))
  do concurrent (i = 1:4000) local(t)
    t = base + i
    if (i > 3990) cells(i - 3990)%mass = t
  end do
  CHECK(all(cells%mass == [(4090 + i, i = 1, 10)]))
  print '(a)', 'ok'
end program
