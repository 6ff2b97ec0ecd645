! Reductions, critical, ordered and barriers as flang calls them, in SPMD and in generic kernels.
#include "check.inc"
program constructs
  use omp_lib
  implicit none
  integer, parameter :: n = 150, rows = 5
  integer :: i, j, t, total, most, first, cells(n), seen(n), sums(rows), threads(n), next
  integer(8) :: k, long
  real(8) :: half

  ! The teams are reduced inside the region, which here is a part of its block.
  total = 7; most = 0; half = 0; first = 1
  !$omp target teams distribute parallel do num_teams(3) num_threads(45) &
  !$omp& reduction(+: total, half) reduction(max: most) map(from: threads)
  do i = 1, n
    total = total + i; half = half + i / 2d0; most = max(most, mod(i, 77))
    threads(i) = omp_get_num_threads()
  end do
  CHECK(all([total - 7, int(2 * half)] == n * (n + 1) / 2))
  CHECK(most == 76 .and. all(threads == 45))

  ! All lanes of full teams ask for the lock at once, some for a second one inside it.
  total = 0; most = 0
  !$omp target teams distribute parallel do num_teams(2) thread_limit(64) map(total, most, threads)
  do k = 1, 128
    threads(k) = omp_get_num_threads()
    !$omp critical (outer)
    total = total + int(k)
    if (mod(k, 4_8) == 0) then
      !$omp critical (inner)
      most = most + 1
      !$omp end critical (inner)
    end if
    !$omp end critical (outer)
  end do
  CHECK(total == 64 * 129 .and. most == 32 .and. all(threads(:128) == 64))

  ! flang makes these two SPMD, although statements stand beside their regions.
  sums = 1; long = 0
  !$omp target teams distribute num_teams(2) private(t) reduction(+: long) map(sums, threads)
  do j = 1, rows
    t = j
    !$omp parallel do num_threads(40) reduction(+: t)
    do i = 1, n
      t = t + i * j
      if (i == 1) threads(j) = omp_get_num_threads()
    end do
    sums(j) = sums(j) + t
    long = long + t
  end do
  CHECK(all(sums == [(1 + j + j * n * (n + 1) / 2, j = 1, rows)]))
  CHECK(long == sum(sums - 1) .and. all(threads(:rows) == 40))

  !$omp target map(first, cells)
  first = first + 1
  !$omp parallel do
  do i = 1, n
    cells(i) = first
  end do
  !$omp end target
  CHECK(all(cells == 2))

  ! The second loop reads what other threads wrote in the first. `t` is on the main thread's stack.
  next = 0
  !$omp target map(cells, seen, next, total, most, threads)
  t = 0
  !$omp parallel num_threads(70) proc_bind(close)
  !$omp do
  do i = 1, n
    cells(i) = i
  end do
  !$omp do lastprivate(most)
  do i = 1, n
    seen(i) = cells(n + 1 - i)
    most = -i
  end do
  !$omp atomic
  t = t + 1
  !$omp do ordered
  do i = n, 1, -1
    if (mod(i, 3) /= 0) then
      !$omp ordered
      next = next + 1
      cells(next) = i
      !$omp end ordered
    end if
  end do
  !$omp single
  threads(1) = t
  !$omp end single
  !$omp end parallel
  total = t
  !$omp end target
  CHECK(all(seen == [(i, i = n, 1, -1)]))
  CHECK(all(cells(:next) == pack(seen, mod(seen, 3) /= 0)))
  CHECK(total == 70 .and. threads(1) == 70 .and. most == -n)

  ! A region in the body of a loop is nested.
  cells = 0
  !$omp target teams distribute parallel do num_teams(1) map(cells)
  do j = 1, 50
    !$omp parallel do
    do i = 1, 3
      cells(3 * j - 3 + i) = 10 * omp_get_level() + omp_get_num_threads()
    end do
  end do
  CHECK(all(cells == 21))

  ! This one stays SPMD, and the region of the subroutine is nested in its own.
  cells = 0
  !$omp target teams distribute num_teams(2) map(cells)
  do j = 1, 3
    !$omp parallel do
    do i = 1, 50
      call orphan(cells(50 * j - 50 + i))
    end do
  end do
  CHECK(all(cells == 21))

  ! A region in another procedure is at level 1. It has the team only in optimized code.
  !$omp target teams num_teams(1) thread_limit(4) map(first)
  call orphan(first)
  !$omp end target teams
  CHECK(first == 11 .or. first == 14)
  print '(a)', 'ok'
end program

subroutine orphan(place)
  use omp_lib
  !$omp declare target
  integer :: place
  !$omp parallel
  if (omp_get_thread_num() == 0) place = 10 * omp_get_level() + omp_get_num_threads()
  !$omp end parallel
end subroutine
