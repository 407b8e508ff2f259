! What stands beside a parallel loop runs once.
! RUN: %needs serial_part sim -O2
integer :: runs, seen(90), i
runs = 0
!$omp target map(runs, seen)
runs = runs + 1
!$omp parallel do
do i = 1, 90
  seen(i) = runs
end do
!$omp end target
if (runs /= 1 .or. any(seen /= 1)) stop 1
end
