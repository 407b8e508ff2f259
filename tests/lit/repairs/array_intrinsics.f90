! The array intrinsics give in a kernel what they give on the host.
! RUN: %needs array_intrinsics sim -O0
module sums
contains
  function mixed(seed) result(parts)
    !$omp declare target
    integer :: seed
    real(8) :: parts(16), v(4), m(2, 2)
    real(8), allocatable :: longer(:)
    character(len=6) :: word
    v = [3, -4, 12, seed]
    m = reshape(v, [2, 2])
    allocate(longer(seed))
    longer = 2
    word = 'ab'
    parts = [sum(matmul(m, transpose(m))), dot_product(v, cshift(v, 1)), maxval(v), product(v), norm2(v), &
      norm2(m, dim=2), sum(spread(v, 1, 3)), sum(pack(v, v > 0)), sum(unpack(v, v < 0, 1d0)), &
      real([findloc(v, 12d0), findloc(v, 3, dim=1), maxloc(v), count(v > 3), len(trim(word))], 8), sum(longer)]
  end function
end module
use sums
real(8) :: parts(16)
!$omp target map(from: parts)
parts = mixed(5)
!$omp end target
if (any(abs(parts - mixed(5)) > 1d-12)) stop 1
end
