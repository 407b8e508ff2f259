! A collapsed nest may have more iterations than its indices can count.
! RUN: %needs long_nests cpu -O2
integer :: i, j, n
integer(8) :: total
n = 70000 + command_argument_count()
total = 0
!$omp target teams distribute parallel do collapse(2) reduction(+: total)
do j = 1, n
  do i = 1, n
    total = total + 1
  end do
end do
if (total /= int(n, 8)**2) stop 1
end
