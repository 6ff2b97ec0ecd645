! Each case must stop the build, with a message that names its line.
program refused
  implicit none
  integer :: a(8), t
  real :: seconds
  t = 2
  !$omp target data map(a)
#if defined(STRIDE)
  !$omp target update to(a(1:8:t))
#elif defined(EMPTY)
  !$omp target update to(a(3:2))
#elif defined(COPY)
  !$omp target parallel private(t)
  !$omp single
  t = 7
  !$omp end single copyprivate(t)
  !$omp end target parallel
#elif defined(CLOCK)
  !$omp target map(from: seconds)
  call cpu_time(seconds)
  !$omp end target
#endif
  !$omp end target data
end program
