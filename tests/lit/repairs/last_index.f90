! The variable of a `loop` ends as that of a `do`.
! RUN: %needs last_index cpu -O2
integer :: marks(20), i, last
!$omp target map(from: marks, last)
!$omp loop
do i = 19, 2, -4
  marks(i) = 1
end do
last = i
!$omp end target
if (last /= -1) stop 1
end
