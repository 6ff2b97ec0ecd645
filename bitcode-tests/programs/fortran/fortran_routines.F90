! OpenMP's routines by their external names, and the module lanework on the device and the host.
#include "check.inc"
program routines
  implicit none
  integer, external :: omp_get_thread_num, omp_get_num_threads, omp_get_max_threads
  integer, external :: omp_get_team_size, omp_get_level, omp_get_num_teams, omp_get_team_num
  logical, external :: omp_is_initial_device, omp_in_parallel
  integer :: i, schedule, chunk, got(3, 80), settings(4)
  logical :: agree(128)

  !$omp target teams distribute parallel do num_teams(2) thread_limit(40) map(from: got)
  do i = 1, 80
    got(1, i) = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num() + 1
    got(2, i) = omp_get_team_size(omp_get_level()) * omp_get_num_teams()
    got(3, i) = merge(1, 0, omp_in_parallel() .and. .not. omp_is_initial_device())
  end do
  CHECK(all(got(1, :) == [(i, i = 1, 80)]))
  CHECK(all(got(2, :) == 80) .and. all(got(3, :) == 1))

  !$omp target map(from: settings)
  call omp_set_num_threads(9)
  call omp_set_schedule(2, 5)
  call omp_get_schedule(schedule, chunk)
  settings(1) = omp_get_max_threads(); settings(2) = schedule; settings(3) = chunk
  !$omp parallel
  if (omp_get_thread_num() == 8) settings(4) = omp_get_num_threads()
  !$omp end parallel
  !$omp end target
  CHECK(all(settings == [9, 2, 5, 9]))

  !$omp target teams distribute parallel do num_teams(1) thread_limit(128) map(from: agree)
  do i = 1, 128
    call collectives(agree(i))
  end do
  CHECK(all(agree))
  call collectives(agree(1))
  CHECK(agree(1))
  print '(a)', 'ok'
end program

! Every third lane forms one set, and the rest another.
subroutine collectives(agree)
  use lanework
  implicit none
  !$omp declare target
  logical :: agree
  integer(8) :: lanes
  integer :: lane, other, total, last
  lane = lanework_lane()
  lanes = lanework_ballot(lanework_all_lanes(), mod(lane, 3) == 0)
  if (mod(lane, 3) /= 0) lanes = iand(not(lanes), lanework_all_lanes())
  total = 0
  do other = 0, lanework_warp_size() - 1
    if (btest(lanes, other)) total = total + other
  end do
  last = 63 - leadz(lanes)
  agree = popcnt(lanework_lanes_below()) == lane .and. btest(lanework_active_lanes(), lane)
  if (lanework_reduce(lanes, lane, lanework_add) /= total) agree = .false.
  if (lanework_reduce(lanes, shiftl(1_8, lane), lanework_or) /= lanes) agree = .false.
  if (lanework_reduce(lanes, -lane / 2.0, lanework_min) /= -last / 2.0) agree = .false.
  if (lanework_reduce(lanes, lane / 4d0, lanework_max) /= last / 4d0) agree = .false.
  if (lanework_shuffle(lanes, lane / 8d0, last) /= last / 8d0) agree = .false.
  if (lanework_shuffle_down(lanes, real(lane), last - lane) /= last) agree = .false.
  call lanework_sync_lanes(lanes)
end subroutine
