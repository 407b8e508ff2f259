! A private array of known size takes nothing from a GPU's heap.
! REQUIRES: cpu-device
! RUN: %fc -fopenmp --offload-arch=sim -O1 %s -o %t && env GANTRY_DEVICES=sim %timeout %t
! RUN: %gantry inspect %t | not grep -w malloc
real :: scratch(16), sums(200)
integer :: i
!$omp target teams distribute parallel do private(scratch)
do i = 1, 200
  scratch = i
  scratch(1 + mod(i, 16)) = 0
  sums(i) = sum(scratch)
end do
if (any(sums /= [(15 * i, i = 1, 200)])) stop 1
end
