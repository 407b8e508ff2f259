! What no clause names is mapped whole, there and back.
! RUN: %needs implicit_maps cpu -O0
module held
  real, allocatable :: levels(:)
  !$omp declare target(levels)
end module
use held
type mesh
  real :: step
  real, allocatable :: points(:)
end type
type(mesh) :: line
character :: mark
line = mesh(2, [1., 2.])
levels = [5., 6.]
mark = 'a'
!$omp target
line%points(2) = line%step * levels(2)
line%step = 3
mark = 'b'
!$omp end target
if (line%points(2) /= 12 .or. line%step /= 3 .or. mark /= 'b') stop 1
end
