! The same kinds as in host.c, with names and advice as Fortran has them.
! UNSUPPORTED: synchronous-tool
! RUN: %fc -fopenmp -fopenmp-version=52 -g %offload-flags %s -o %t
! RUN: not %gantry check -- %t bugs 2>&1 | FileCheck %s --implicit-check-not=gantry: --implicit-check-not=_Q
! RUN: %gantry check --strict -- %t 2>&1 | FileCheck %s --check-prefix=TWINS --implicit-check-not=gantry:
program kinds
  use iso_c_binding
  logical :: bug
  real, allocatable, target :: field(:), halo(:)
  real :: total
  integer :: i, count
  interface
    subroutine fill(to, byte, bytes) bind(c, name='memset')
      import
      type(c_ptr), value :: to
      integer(c_int), value :: byte
      integer(c_size_t), value :: bytes
    end subroutine
  end interface
  bug = command_argument_count() > 0
  allocate(field(40), halo(8), source=0.)

  !$omp target data map(field)
  !$omp target
  field(7) = 1.5
  !$omp end target
  !$omp target update from(field) if(.not. bug)
  print *, field
  ! CHECK: gantry: warning: {{.*}}host.f90:[[@LINE-1]]: the host reads an old value of 'field'
  ! CHECK: fix: before this line add '!$omp target update from(field)'
  !$omp end target data

  !$omp target map(to: halo) map(field) nowait
  field(1) = halo(1)
  !$omp end target
  if (.not. bug) then
    !$omp taskwait
  end if
  halo(1) = 2
  ! CHECK: gantry: error: {{.*}}:[[@LINE-1]]: a data race with a deferred construct: the host writes 'halo'
  !$omp taskwait

  call return_too_early
  ! CHECK: gantry: error: {{.*}} may copy 'result' back into a frame that has returned
  !$omp taskwait

  !$omp target data map(alloc: halo)
  !$omp target data use_device_addr(halo)
  call fill(c_loc(halo), 0, 32_c_size_t)
  if (bug) halo(2) = 1
  ! CHECK: gantry: error: {{.*}}:[[@LINE-1]]: the host writes 'halo' through a device's address
  !$omp end target data
  !$omp target map(from: total)
  total = sum(halo)
  !$omp end target
  !$omp end target data

  deallocate(halo)
  allocate(halo(8))
  halo(:merge(4, 8, bug)) = 1
  !$omp target map(to: halo) map(from: total)
  total = 2 * halo(6)
  ! CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} of 'halo', which nothing has written
  !$omp end target

  count = 0
  !$omp target teams distribute parallel do num_teams(merge(3, 1, bug)) thread_limit(4) map(count)
  do i = 1, 12
    !$omp critical
    count = count + 1
    ! CHECK: gantry: error: {{.*}}:[[@LINE-1]]:{{.*}} a data race between teams: {{.*}} of 'count'
    !$omp end critical
  end do
contains
  subroutine return_too_early
    integer :: result(4)
    !$omp target map(from: result) nowait
    result = 1
    !$omp end target
    if (bug) return
    !$omp taskwait
  end subroutine
end program
! CHECK: gantry: {{[0-9]}} errors and 1 warning
! TWINS: gantry: no errors
