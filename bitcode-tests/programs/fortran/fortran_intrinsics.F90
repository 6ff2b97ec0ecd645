! Checks the array intrinsics, with `dim` and `mask`, against the host's. With optimization flang
! expands many of them in place, and without it they are all the runtime's.
#include "check.inc"
module intrinsics
  implicit none
  integer, parameter :: most = 900
contains
  subroutine put(list, last, values)
    !$omp declare target
    real(8) :: list(most), values(:)
    integer :: last, i
    do i = 1, size(values)
      list(last + i) = values(i)
    end do
    last = last + size(values)
  end subroutine

#define ADD(values) call put(list, last, real(values, 8))
#define FLAT(values) call put(list, last, real(pack(values, .true.), 8))
  subroutine rearrange(a, k, list, last)
    !$omp declare target
    real(8) :: a(:, :), list(most)
    integer :: k(:, :, :), last
    FLAT(transpose(a))
    FLAT(reshape(a, [2, 7], [-1d0, -2d0, -3d0], [2, 1]))
    FLAT(cshift(k, k(:, 1, :) - 3, 2))
    ADD(cshift(a(2, :), -5))
    FLAT(eoshift(a, [1, -1, 9], a(:, 1), 2))
    FLAT(eoshift(k, 1, dim=3))
    ADD(eoshift(a(1, :), -2, 7d0))
    FLAT(spread(a, 2, 2))
    ADD(spread(a(1, 1), 1, 3))
    ADD(pack(k(:, :, 1), k(:, :, 1) > 2, k(1, 1, 1) + [1, 2, 3, 4, 5, 6, 7]))
    FLAT(unpack([a], a > 0, -a))
    ADD(transfer(k(:, 2, 1), [0_2]))
    ADD(transfer(k(1, :, 2), 0_1, 5))
  end subroutine

  subroutine reduce(a, k, list, last)
    !$omp declare target
    real(8) :: a(:, :), list(most)
    integer :: k(:, :, :), last, d
    complex(8) :: z(3, 4)
    z = cmplx(a, a(3:1:-1, :), 8)
    do d = 1, 3, 2
      FLAT(sum(k, d, k > 1) + 100 * product(k, d))
      FLAT(maxval(k, d, k < 2) / 2 + minval(k, d))
      FLAT(count(k > 2, d) + 10 * iall(k, d) + 100 * iany(k, d) + 1000 * iparity(k, d))
      FLAT(merge(1, 0, any(k > 3, d)) + merge(2, 0, all(k > 0, d)) + merge(4, 0, parity(k > 1, d)))
      FLAT(maxloc(k, d) + 10 * minloc(k, d, k > 2, back=.true.) + 100 * findloc(k, 2, d))
    end do
    ADD(norm2(a, 2))
    ADD(maxloc(k, k < 4, back=.true.) + 10 * minloc(k) + 100 * findloc(k, 3, k > 0, back=.true.))
    ADD(maxloc(a, a > 99) + 10 * minloc(a) + 100 * findloc(a > 0, .true.))
    ADD(([iall(k, k > 3), iany(k), iparity(k), merge(1, 0, parity(k > 1))]))
    ADD(aimag([sum(z), product(z(:, 1)), dot_product(z(:, 1), z(:, 2)), sum(z, 1)]))
    FLAT(matmul(a, transpose(a)) + matmul(transpose(a(:, 1:3)), a(:, 2:4)))
    ADD(matmul(k(:, :, 1), a(:, 1)) + matmul(real(a(:, 2)), transpose(k(:, :, 2))))
    ADD(aimag(matmul(z, a(1, :))))
    ADD(merge(1, 0, matmul(a > 1, a(2, :) > 0)))
  end subroutine

  subroutine scalars(a, word, list, last)
    !$omp declare target
    real(8) :: a(:, :), list(most)
    character(*) :: word
    integer :: last, i
    complex(8) :: z
    character(len(word)) :: words(2)
    ADD(exponent(a(1, :)) + fraction(a(2, :)) + scale(a(3, :), 3) + set_exponent(a(1, :), 2))
    ADD(spacing(real(a(1, :))) * 2d0**24 + rrspacing(a(2, :)) / 2d0**53 + erfc_scaled(9 * abs(a(3, :))))
    ADD((nearest(a(1, :), -1d0) - a(1, :)) * 2d0**50)
    z = cmplx(a(1, 1), a(2, 1), 8)
    ADD(aimag([z**int(a(3, 3)), z**z, sqrt(z), acos(z), atanh(z), doubled(z), cmplx(cmplx(z)**3, kind=8)]))
    ADD(([index(word, 'an'), index(word, 'an', .true.), scan(word, 'nz'), verify(word, ' ba')]))
    words = [adjustl(word), adjustr(word)]
    ADD(([(ichar(words(1)(i:i)) + 256 * ichar(words(2)(i:i)), i = 1, len(word))]))
    ADD(([len(repeat(trim(word), 3)), maxloc(words), findloc(words, 'banana')]))
  end subroutine

  complex(8) function doubled(z)
    !$omp declare target
    complex(8), value :: z
    doubled = 2 * z
  end function

  subroutine all_of(a, k, list)
    !$omp declare target
    real(8) :: a(:, :), list(most)
    integer :: k(:, :, :), last
    last = 1
    call rearrange(a, k, list, last)
    call reduce(a, k, list, last)
    call scalars(a, ' banana  ', list, last)
    list(1) = last
  end subroutine
end module

program fortran_intrinsics
  use intrinsics
  implicit none
  real(8) :: a(5, 4), got(most, 2), expected(most), drawn(64)
  integer :: k(2, 3, 4), i
  a = reshape([(modulo(7 * i, 11) - 4.25d0, i = 1, 20)], shape(a))
  k = reshape([(modulo(i * i + i / 3, 6), i = 1, 24)], shape(k))
  got = 0
  expected = 0
  call all_of(a(5:1:-2, :), k, expected)
  !$omp target parallel do num_threads(2) map(to: a, k) map(got) map(from: drawn)
  do i = 1, 2
    call all_of(a(5:1:-2, :), k, got(:, i))
    call random_number(drawn(i::2))
  end do
  CHECK(expected(1) > 300 .and. expected(1) < most)
  do i = 1, most
    if (all(abs(got(i, :) - expected(i)) <= 1d-6 * abs(expected(i)))) cycle
    print *, 'value', i, 'is', got(i, :), 'and not', expected(i)
    CHECK(.false.)
  end do
  CHECK(all(drawn >= 0 .and. drawn < 1) .and. abs(sum(drawn) - 32) < 10)
  CHECK(all([(count(drawn == drawn(i)) == 1, i = 1, 64)]))
  print '(a)', 'ok'
end program
