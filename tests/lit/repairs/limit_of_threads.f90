! The thread_limit of a target construct binds its regions.
! RUN: %needs limit_of_threads cpu -O2
use omp_lib
integer :: limit
!$omp target thread_limit(5) map(from: limit)
limit = omp_get_thread_limit()
!$omp end target
if (limit > 5) stop 1
end
