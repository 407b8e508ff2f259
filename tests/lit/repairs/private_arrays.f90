! An array of which a region only makes private copies is not copied.
! REQUIRES: cpu-device
! RUN: %fc -fopenmp --offload-arch=cpu %s -o %t && env GANTRY_DEVICES=cpu GANTRY_LOG=all %timeout %t 2> %t.log
! RUN: grep "copied 'results'" %t.log && not grep "copied 'scratch'" %t.log
integer :: scratch(8), results(8), i
!$omp target teams distribute parallel do private(scratch) map(from: results)
do i = 1, 8
  scratch = i
  results(i) = sum(scratch)
end do
if (results(3) /= 24) stop 1
end
