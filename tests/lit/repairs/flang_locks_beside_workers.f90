! What a team adds to a fixed array survives the lanes' turns at combining it.
! RUN: %fc -O2 -fopenmp --offload-arch=sim-amd %s -o %t && %run
! REQUIRES: cpu-device
subroutine count(n, few, bins)
  integer :: n, i, j
  integer(8) :: bins(0:n - 1), few(0:2), u
  !$omp target teams distribute private(u) num_teams(n) reduction(+: few, bins)
  do i = 0, 4
    u = i + 1
    !$omp parallel do reduction(+: u)
    do j = 0, n - 2
      u = u + j
    end do
    few(mod(u, 3_8)) = few(mod(u, 3_8)) + u
    bins(mod(u, int(n, 8))) = bins(mod(u, int(n, 8))) + u
  end do
end subroutine

integer(8) :: few(3) = 0, bins(3) = 0
call count(3, few, bins)
if (any(few /= [9, 4, 7]) .or. any(bins /= few)) stop 1
end
