! A scalar that no clause names is one for all of a region's threads, and the host keeps its own.
! RUN: %needs shared_scalars sim -O2
integer :: next, taken(300), own, i
next = 0
taken = 0
!$omp target teams distribute parallel do private(own) num_teams(3)
do i = 1, 300
  !$omp atomic capture
  next = next + 1
  own = next
  !$omp end atomic
  taken(own) = 1
end do
if (any(taken /= 1) .or. next /= 0) stop 1
end
