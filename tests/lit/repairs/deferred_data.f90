! Data constructs take `depend` and `nowait`.
! RUN: %needs deferred_data cpu -O2
integer :: values(4)
values = 1
!$omp target enter data map(to: values) depend(out: values) nowait
!$omp target depend(inout: values) nowait
values = 3 * values
!$omp end target
!$omp target update from(values) depend(inout: values) nowait
!$omp target exit data map(delete: values) depend(in: values) nowait
!$omp taskwait
if (any(values /= 3)) stop 1
end
