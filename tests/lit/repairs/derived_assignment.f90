! Derived types are assigned in a region: arrays of them, and those with allocatable components.
! RUN: %needs derived_assignment sim -O0
type spot
  real :: x, y
end type
type track
  integer :: id
  real, allocatable :: times(:)
end type
type(spot) :: these(3), those(3)
type(track) :: this, that
those = spot(1, 2)
this = track(1, [0., 0.])
that = track(2, [3., 4.])
!$omp target map(these, those, this, this%times, that, that%times)
these = those
this = that
that%times(1) = 9
!$omp end target
if (any(these%y /= 2) .or. this%id /= 2 .or. any(this%times /= [3, 4])) stop 1
end
