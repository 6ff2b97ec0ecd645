! Operations across the lanes of a warp, at 32 or 64 lanes: `lanework.h` for Fortran.
!
! A set of lanes is an integer(8) mask at either size, and lanes count from 0. Exactly the lanes in
! `lanes` must call a procedure that takes it, all with the same mask.
!
! The runtime has the procedures. With LANEWORK_HOST this file defines them for the host instead,
! where each thread is a warp of one lane.

#ifdef LANEWORK_HOST
#define ON_HOST(STATEMENT) STATEMENT;
#else
#define ON_HOST(STATEMENT)
#endif
#define QUERY(NAME, TYPE, RESULT) \
  TYPE function NAME() bind(c); ON_HOST(NAME = RESULT) end function
#define COLLECTIVE(NAME, TYPE, NUMBER) \
  TYPE function NAME(lanes, value, NUMBER) bind(c); \
  integer(8), value :: lanes; TYPE, value :: value; integer(4), value :: NUMBER; \
  ON_HOST(NAME = value) end function

#ifndef LANEWORK_HOST
module lanework
  implicit none

  ! The operators of lanework_reduce. The last three are for integers.
  integer(4), parameter :: lanework_add = 1, lanework_mul = 2, lanework_min = 3, lanework_max = 4
  integer(4), parameter :: lanework_and = 5, lanework_or = 6, lanework_xor = 7

  interface
#endif
    QUERY(lanework_warp_size, integer(4), 1)
    QUERY(lanework_lane, integer(4), 0)
    QUERY(lanework_all_lanes, integer(8), 1)
    QUERY(lanework_lanes_below, integer(8), 0)
    QUERY(lanework_lanes_above, integer(8), 0)

    ! Lanes that execute this call together. The caller is one of them.
    QUERY(lanework_active_lanes, integer(8), 1)

    ! Waits for `lanes`, and orders memory among them.
    subroutine lanework_sync_lanes(lanes) bind(c)
      integer(8), value :: lanes
    end subroutine

    ! Goes in a loop that spins until another thread of the team writes. On AMD, whose lanes cannot
    ! wait for each other, the other lanes of the warp run meanwhile.
    subroutine lanework_yield() bind(c)
    end subroutine

    ! Those of `lanes` whose vote is true.
    integer(8) function lanework_ballot(lanes, vote) bind(c)
      integer(8), value :: lanes
      logical(4), value :: vote
      ON_HOST(lanework_ballot = merge(1, 0, vote))
    end function
#ifndef LANEWORK_HOST
  end interface

  ! `value` as lane `source`, one of `lanes`, holds it.
  interface lanework_shuffle
#endif
    COLLECTIVE(lanework_shuffle_32, integer(4), source)
    COLLECTIVE(lanework_shuffle_64, integer(8), source)
    COLLECTIVE(lanework_shuffle_float, real(4), source)
    COLLECTIVE(lanework_shuffle_double, real(8), source)
#ifndef LANEWORK_HOST
  end interface

  ! The same, from the lane `delta` above the caller.
  interface lanework_shuffle_down
#endif
    COLLECTIVE(lanework_shuffle_down_32, integer(4), delta)
    COLLECTIVE(lanework_shuffle_down_64, integer(8), delta)
    COLLECTIVE(lanework_shuffle_down_float, real(4), delta)
    COLLECTIVE(lanework_shuffle_down_double, real(8), delta)
#ifndef LANEWORK_HOST
  end interface

  ! The values of `lanes` combined, in every one of them. The order depends only on `lanes`.
  interface lanework_reduce
#endif
    COLLECTIVE(lanework_reduce_int32, integer(4), operator)
    COLLECTIVE(lanework_reduce_int64, integer(8), operator)
    COLLECTIVE(lanework_reduce_float, real(4), operator)
    COLLECTIVE(lanework_reduce_double, real(8), operator)
#ifndef LANEWORK_HOST
  end interface
end module
#endif
