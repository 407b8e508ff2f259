! Chunks, `ordered` and the barrier after a loop hold on a device, and an empty loop stays empty.
! RUN: %needs translation sim -O2
! RUN: %needs flang_chunks cpu -O0
use omp_lib
integer :: owner(50), chain(0:20), first(40), second(40), i, teams, empty
!$omp target teams distribute parallel do num_teams(2) dist_schedule(static, 3) map(from: owner, teams)
do i = 1, 50
  owner(i) = omp_get_team_num()
  if (i == 1) teams = omp_get_num_teams()
end do
if (any(owner /= [(mod((i - 1) / 3, teams), i = 1, 50)])) stop 1

owner = 0
!$omp target teams distribute parallel do dist_schedule(static)
do i = 1, 50
  owner(i) = owner(i) + 1
end do
if (any(owner /= 1)) stop 6

chain = 1
!$omp target parallel do ordered schedule(dynamic)
do i = 1, 20
  !$omp ordered
  chain(i) = 2 * chain(i - 1)
  !$omp end ordered
end do
if (chain(20) /= 2**20) stop 2

first = 0
!$omp target parallel
!$omp do
do i = 1, 40
  first(i) = i
end do
!$omp do
do i = 1, 40
  second(i) = first(41 - i)
end do
!$omp end target parallel
if (any(second /= first(40:1:-1))) stop 3

empty = command_argument_count()
!$omp parallel do
do i = 1, empty
  stop 4
end do
!$omp target teams distribute parallel do
do i = 1, empty
  stop 5
end do
end
