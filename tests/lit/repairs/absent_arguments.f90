! An optional argument of any kind is present in a region only if it is outside.
! RUN: %needs absent_arguments sim -O2
use iso_c_binding
real, allocatable :: never(:)
if (count_of() /= 0 .or. count_of(2, [1.], never) /= 7) stop 1
if (has_pointer() .or. .not. has_pointer(c_null_ptr)) stop 2
contains
logical function has_pointer(pointer)
  type(c_ptr), optional :: pointer
  !$omp target data map(to: never) use_device_ptr(pointer)
  has_pointer = present(pointer)
  !$omp end target data
end function

integer function count_of(scalar, array, allocatable) result(found)
  integer, optional :: scalar
  real, optional :: array(:)
  real, optional, allocatable :: allocatable(:)
  found = 0
  !$omp target map(found)
  if (present(scalar)) found = scalar - 1
  if (present(array)) found = found + 2
  if (present(allocatable)) found = found + 4
  !$omp end target
end function
end
