! Serial code runs once, and the regions beside it have their threads.
! RUN: %needs flang_kernels sim -O0
! RUN: %needs flang_main_thread sim-amd -O0
! RUN: %needs flang_shared_variables sim -O0
use omp_lib
integer :: runs, threads, seen(4), own
runs = 0
!$omp target map(runs) map(from: threads, seen)
runs = runs + 1
own = 7
!$omp parallel num_threads(4)
if (omp_get_thread_num() == 0) threads = omp_get_num_threads()
seen(1 + omp_get_thread_num()) = own
!$omp end parallel
!$omp end target
if (runs /= 1 .or. threads /= 4 .or. any(seen /= 7)) stop 1
end
