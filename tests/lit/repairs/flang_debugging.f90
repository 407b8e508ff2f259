! A reduction builds with -g.
! RUN: %needs flang_debug_scopes sim -g -O2
! RUN: %if cuda-toolkit %{ %needs flang_optimised_debugging sm_90 -g -O2 %}
real :: total
integer :: i
total = 0
!$omp target teams distribute parallel do reduction(+: total)
do i = 1, 1000
  total = total + 1
end do
if (total /= 1000) stop 1
end
