! A kernel whose `if` has no modifier is lean. Where the clause says so, a region has one thread.
! REQUIRES: cpu-device
! RUN: %fc -fopenmp --offload-arch=sim -O2 %s -o %t && env GANTRY_DEVICES=sim %timeout %t
! RUN: %gantry inspect %t | FileCheck %s
! RUN: env GANTRY_SKIP_REPAIRS=repeated_condition %fc -fopenmp --offload-arch=sim -O2 %s -o %t
! RUN: %gantry inspect %t | not grep ': lean'
program conditions
  use omp_lib
  implicit none
  if (most_threads(.true., .false.) /= 1 .or. most_threads(.true., .true.) == 1) error stop 1
  if (threads_if(1) /= 1 .or. threads_if(1000) == 1) error stop 2
contains
  integer function most_threads(offloads, forks)
    logical :: offloads, forks
    integer :: i, sizes(1000)
    ! CHECK-DAG: form: {{.*}}:[[@LINE+1]]: general, because it has an if clause
    !$omp target teams distribute parallel do if(target: offloads) if(parallel: forks)
    do i = 1, 1000
      sizes(i) = omp_get_num_threads()
    end do
    most_threads = maxval(sizes)
  end function

  integer function threads_if(n)
    integer :: n, i, sizes(1000)
    ! CHECK-DAG: form: {{.*}}:[[@LINE+1]]: lean
    !$omp target teams distribute parallel do if(n > 100)
    do i = 1, 1000
      sizes(i) = omp_get_num_threads()
    end do
    threads_if = maxval(sizes)
  end function
end program
