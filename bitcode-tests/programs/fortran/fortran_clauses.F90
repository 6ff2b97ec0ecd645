! Checks the clauses that flang drops or gets wrong on the device.
#include "check.inc"
module tally
  integer :: mine = 5
  !$omp threadprivate(mine)
contains
  integer function bump(k)
    !$omp declare target
    mine = mine + k
    !$omp barrier
    bump = mine
  end function
end module

subroutine schedules(chunk)
  use omp_lib
  implicit none
  integer :: chunk, i, places(0:23), owners(0:23, 4)
  places = [(i, i = 0, 23)]
  !$omp target map(from: owners)
  call omp_set_schedule(omp_sched_static, 5)
  !$omp parallel num_threads(3)
  !$omp do schedule(static)
  do i = 0, 23
    owners(i, 1) = omp_get_thread_num()
  end do
  !$omp do schedule(static, chunk)
  do i = 0, 23
    owners(i, 2) = omp_get_thread_num()
  end do
  !$omp do schedule(runtime)
  do i = 0, 23
    owners(i, 3) = omp_get_thread_num()
  end do
  !$omp do schedule(dynamic, 4)
  do i = 0, 23
    owners(i, 4) = omp_get_thread_num()
  end do
  !$omp end parallel
  !$omp end target
  CHECK(all(owners(:, 1) == places / 8))
  CHECK(all(owners(:, 2) == mod(places / chunk, 3)))
  CHECK(all(owners(:, 3) == mod(places / 5, 3)))
  CHECK(all(owners(:, 4) == owners(places / 4 * 4, 4)))

  !$omp target teams distribute num_teams(2) dist_schedule(static) map(owners)
  do i = 0, 23
    owners(i, 1) = omp_get_team_num()
  end do
  !$omp target teams distribute parallel do num_teams(2) num_threads(3) map(owners) &
  !$omp dist_schedule(static, 3 * chunk) schedule(static)
  do i = 0, 23
    owners(i, 2) = 10 * omp_get_team_num() + omp_get_thread_num()
  end do
  CHECK(all(owners(:, 1) == places / 12))
  CHECK(all(owners(:, 2) == 10 * mod(places / (3 * chunk), 2) + mod(places / chunk, 3)))
end subroutine

subroutine reductions(n)
  implicit none
  integer :: n, i, k, counts(3), total
  real(8) :: bins(2, 2)
  real :: q(32, 4), sums(4), s
  bins = 1
  counts = 0
  total = 0
  !$omp target teams distribute parallel do num_teams(3) thread_limit(96) reduction(+: bins, total) &
  !$omp reduction(max: counts)
  do i = 1, 400
    bins(mod(i, 2) + 1, mod(i / 2, 2) + 1) = bins(mod(i, 2) + 1, mod(i / 2, 2) + 1) + i
    counts(mod(i, 3) + 1) = max(counts(mod(i, 3) + 1), i)
    total = total + 1
  end do
  CHECK(all([bins] == [20201, 19901, 20001, 20101]) .and. all(counts == [399, 400, 398]) .and. total == 400)
  !$omp target parallel do num_threads(70) reduction(+: counts) map(counts)
  do i = 1, 300
    counts(mod(i, 3) + 1) = counts(mod(i, 3) + 1) + 1
  end do
  CHECK(all(counts == [499, 500, 498]))

  q = 1
  !$omp target teams distribute parallel do private(s) map(to: q) map(from: sums)
  do i = 1, 4
    s = 0
    !$omp simd reduction(+: s)
    do k = 1, n
      s = s + q(k, i)
    end do
    sums(i) = s
  end do
  CHECK(all(sums == n))
end subroutine

subroutine private_arrays(n)
  implicit none
  integer :: n, i, k, work(n), got(70)
  !$omp target teams distribute parallel do private(work) map(from: got)
  do i = 1, 70
    do k = 1, n
      work(k) = i + k
    end do
    got(i) = work(mod(i, n) + 1)
  end do
  CHECK(all(got == [(i + mod(i, n) + 1, i = 1, 70)]))
end subroutine

subroutine sections(u, n)
  implicit none
  integer :: n, u(0:n, n, n), i
  integer, allocatable :: v(:, :, :), expected(:, :, :)
  allocate (v(0:n, n, n), expected(0:n, n, n), source=0)
  u = 0
  !$omp target data map(to: u, v)
  !$omp target teams distribute parallel do
  do i = 1, n
    u(:, :, i) = i
    v(:, :, i) = i
  end do
  !$omp target update from(u(1, :, :), v(1, :, :))
  !$omp target update from(u(3:, 2:3, 2), v(3:, 2:3, 2), u(:, :, n), v(:, :, n), u(2, 5:n, :))
  !$omp end target data
  expected(1, :, :) = spread([(i, i = 1, n)], 1, n)
  expected(3:, 2:3, 2) = 2
  expected(:, :, n) = n
  CHECK(all(u == expected) .and. all(v == expected))

  !$omp target map(u(1:2, 3, 2), v(1:2, 3, 2))
  u(2, 3, 2) = u(1, 3, 2) + 7
  v(2, 3, 2) = v(1, 3, 2) + 7
  !$omp end target
  expected(2, 3, 2) = 9
  CHECK(all(u == expected) .and. all(v == expected))
end subroutine

subroutine directions(fixed)
  implicit none
  character(*) :: fixed
  character :: letter
  character(12) :: word
  integer :: late(2), seen
  letter = 'a'
  word = 'before'
  late = 3
  !$omp target map(alloc: late) map(to: late) map(from: seen)
  letter = 'b'
  word = 'after'
  seen = late(2)
  !$omp end target
  CHECK(letter == 'b' .and. word == 'after' .and. seen == 3 .and. fixed == 'literal')
end subroutine

program fortran_clauses
  use omp_lib
  use tally, only: bump
  implicit none
  integer :: got(4), u(0:4, 4, 4)
  call schedules(2)
  call reductions(32 + command_argument_count())
  call private_arrays(12 + command_argument_count())
  call sections(u, 4)
  call directions('literal')
  !$omp target parallel num_threads(4) map(from: got)
  got(omp_get_thread_num() + 1) = bump(omp_get_thread_num())
  !$omp end target parallel
  CHECK(all(got == [5, 6, 7, 8]))
  print '(a)', 'ok'
end program
