! A kernel may make tasks, also where the stack is an address space of its own.
! RUN: %needs translation sim-amd -O2
integer :: total, step, squares(20), i
total = 0
!$omp target map(total, squares)
!$omp parallel num_threads(4) private(step)
!$omp single
step = 3
!$omp task firstprivate(step) shared(total) depend(out: total)
total = total + step
!$omp end task
!$omp task shared(total) depend(inout: total)
total = total * 5
!$omp end task
!$omp taskloop shared(squares)
do i = 1, 20
  squares(i) = i * i
end do
!$omp end single
!$omp end parallel
!$omp end target
if (total /= 15) stop 1
if (any(squares /= [(i * i, i = 1, 20)])) stop 2
end
