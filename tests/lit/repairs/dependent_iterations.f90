! The iterations of a `simd` loop may meet in the array that it keeps private.
! RUN: %needs dependent_iterations host -O2
integer :: i, total, keys(4000), scratch(0:3)
keys = 1 + command_argument_count()
total = 0
!$omp simd private(scratch) reduction(+: total) simdlen(4)
do i = 1, size(keys)
  scratch(keys(i)) = i
  scratch(ieor(keys(i), 2)) = 0
  total = total + scratch(iand(keys(i), 1))
end do
if (total /= 4000 * 4001 / 2) error stop
end
