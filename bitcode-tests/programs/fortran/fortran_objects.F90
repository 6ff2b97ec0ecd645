! Checks what allocates in a device procedure: derived types, pointers, array constructors, and the
! copies of arguments. The host runs the same code.
#include "check.inc"
module objects
  use, intrinsic :: ieee_arithmetic, only: ieee_is_nan, ieee_is_finite
  implicit none
  type point
    real(8) :: x(3) = [1, 2, 3]
    character(3) :: name = 'abc'
    integer, pointer :: link => null()
  end type
  type scratch
    type(point) :: corners(2)
    real(8), allocatable :: w(:)
    type(scratch), allocatable :: next
  end type
  type, extends(point) :: heavy
    integer :: mass = 7
  end type
contains
  integer function of_types(n) result(r)
    !$omp declare target
    integer, intent(in) :: n
    type(scratch) :: a, b, many(2)
    type(scratch), allocatable :: moved
    class(point), allocatable :: p, q
    r = merge(1, 0, allocated(a%w) .or. associated(a%corners(2)%link) .or. a%corners(2)%name /= 'abc')
    allocate (a%w(n), source=2d0)
    allocate (a%next)
    a%next%w = a%corners(1)%x * n
    b = a
    many = a
    a%next%w = 0
    many(1)%w = 0
    r = r + 10 * nint(sum(b%next%w) + sum(many(2)%w))
    call move_alloc(b%next, moved)
    r = r + nint(moved%w(2)) + merge(1, 0, allocated(b%next))
    allocate (heavy :: p)
    q = p
    select type (q)
    class is (heavy)
      r = r + 1000 * q%mass
    end select
    deallocate (p)
    r = r + merge(1, 0, same_type_as(p, q))
  end function

  subroutine bump(n, x)
    !$omp declare target
    integer, intent(in) :: n
    real(8), intent(inout) :: x(n)
    real(8) :: sums(0:n)
    integer :: i
    sums(0) = 0
    do i = 1, n
      sums(i) = sums(i - 1) + x(i)
    end do
    x = sums(1:)
  end subroutine

  function grown(x) result(y)
    !$omp declare target
    real(8), intent(in) :: x(:)
    real(8), allocatable :: y(:)
    y = [x, 1d0]
  end function

  subroutine of_arrays(a, n)
    !$omp declare target
    real(8), intent(inout) :: a(:, :)
    integer, intent(in) :: n
    real(8), allocatable :: t(:), u(:)
    real(8), pointer :: flat(:), square(:, :)
    integer :: i, j, status
    call bump(size(a, 1), a(:, 2))
    call bump(size(a, 2), a(1, :))
    t = [((a(i, j), i = 1, j), j = 1, 3), grown(a(:, n))]
    call move_alloc(t, u)
    allocate (u(2), source=0d0, stat=status)
    allocate (flat(4), source=u(7:))
    square(0:1, 2:3) => flat
    a(:, 3) = [square(1, 3) + square(0, 3), u(5), real(size(u) + min(status, 1), 8)]
    deallocate (flat)
    forall (i = 1:3, j = 1:3, i /= j) a(i, j) = a(j, i)
    forall (i = 1:3) a(i, :i) = a(4 - i, :i) + 1
    where (a > 9 .and. ieee_is_finite(a) .and. .not. ieee_is_nan(a)) a = a - a([3, 1, 2], :)
  end subroutine
end module

program fortran_objects
  use objects
  implicit none
  integer, parameter :: n = 3
  real(8) :: a(3, 3, n), expected(3, 3, n)
  integer :: i, got(n)
  a = reshape([(modulo(5 * i, 13), i = 1, size(a))], shape(a))
  expected = a
  !$omp target teams distribute parallel do map(a) map(from: got)
  do i = 1, n
    got(i) = of_types(i)
    call of_arrays(a(:, :, i), i)
  end do
  do i = 1, n
    call of_arrays(expected(:, :, i), i)
    CHECK(got(i) == 7000 + 82 * i)
  end do
  CHECK(all(a == expected))
  print '(a)', 'ok'
end program
