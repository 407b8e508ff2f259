! A data region ends where it began.
! RUN: %needs device_of_a_data_region cpu -O2
use omp_lib
integer :: value(1)
value = 0
!$omp target data map(value)
!$omp target
value = 9
!$omp end target
call omp_set_default_device(omp_get_initial_device())
!$omp end target data
if (value(1) /= 9) stop 1
end
