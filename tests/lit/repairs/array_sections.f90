! A section has its own elements, whatever its rank, its gaps and the length of its characters.
! RUN: %needs array_sections cpu -O2
! RUN: %needs strided_updates sim -O0
integer, allocatable :: cube(:, :, :), expected(:, :, :)
character(len=:), allocatable :: word
integer :: step
allocate(cube(4, 5, 6), expected(4, 5, 6), source=0)
word = 'sections'
!$omp target map(cube(2:3, 4, 5), word)
cube(2:3, 4, 5) = 1
word(8:8) = '!'
!$omp end target
expected(2:3, 4, 5) = 1
if (any(cube /= expected) .or. word /= 'section!') stop 1

step = 2
!$omp target data map(cube)
cube = 7
!$omp target update to(cube(2:3, 1:2, 6))
!$OMP TARGET UPDATE TO(cube(1, 5:1:-step, &
!$omp & ::3))
!$omp end target data
expected(2:3, 1:2, 6) = 7
expected(1, 5:1:-2, ::3) = 7
if (any(cube /= expected)) stop 2
end
