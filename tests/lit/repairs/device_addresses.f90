! Inside use_device_addr, an array with a descriptor has the device's address.
! RUN: %needs device_addresses sim -O2
use iso_c_binding
use omp_lib
real, allocatable, target :: halo(:, :)
type(c_ptr) :: wanted
allocate(halo(3, 3))
!$omp target data map(alloc: halo)
wanted = omp_get_mapped_ptr(c_loc(halo), 0)
call pass_on(halo)
!$omp target data use_device_addr(halo)
if (.not. c_associated(c_loc(halo), wanted) .or. size(halo) /= 9) stop 1
!$omp end target data
!$omp end target data
contains
subroutine pass_on(buffer)
  real, target :: buffer(:, :)
  !$omp target data use_device_addr(buffer)
  if (.not. c_associated(c_loc(buffer), wanted)) stop 2
  !$omp end target data
end subroutine
end
