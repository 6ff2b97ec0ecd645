! The loop that would call this is in another file, so the plugin cannot tell the runtime of it.
subroutine append(list, length, item)
  implicit none
  integer :: list(*), length, item
  !$omp declare target

  !$omp ordered
  length = length + 1
  list(length) = item
  !$omp end ordered
end subroutine
