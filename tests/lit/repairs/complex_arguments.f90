! NVIDIA's code takes and returns complex numbers, and its file may use ieee_arithmetic.
! RUN: %needs complex_arguments sim -O2
! RUN: %needs extended_reals sim -O0
module quotients
contains
  complex(8) function over(top, bottom)
    !$omp declare target
    complex(8), value :: top, bottom
    over = top / bottom * abs(bottom)
  end function
end module
use ieee_arithmetic
use quotients
complex(8) :: z
z = (6, 8)
!$omp target map(z)
z = over(z, (3d0, 4d0))
!$omp end target
if (abs(z - 10) > 1d-12 .or. ieee_is_nan(z%re)) stop 1
end
