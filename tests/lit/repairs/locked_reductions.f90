! Arrays of any rank and size, and complex numbers, are reduced across threads and teams.
! RUN: %needs locked_reductions sim-amd -O2 -g
integer, allocatable :: table(:, :)
integer :: few(3), i, j
complex :: z
allocate(table(2, 5), source=1)
few = 0
z = 0
!$omp target teams distribute parallel do num_teams(3) reduction(+: table, z) reduction(max: few)
do i = 0, 299
  table(1 + mod(i, 2), 1 + mod(i, 5)) = table(1 + mod(i, 2), 1 + mod(i, 5)) + 1
  few(1 + mod(i, 3)) = max(few(1 + mod(i, 3)), i)
  z = z + (1, -2)
end do
if (any(table /= 31) .or. any(few /= [297, 298, 299]) .or. z /= (300, -600)) stop 1

!$omp target teams distribute reduction(+: z)
do i = 1, 4
  !$omp parallel do reduction(+: z)
  do j = 1, 25
    z = z - (3, -6)
  end do
end do
if (z /= 0) stop 2
end
