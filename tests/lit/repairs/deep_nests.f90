! Each iteration of a collapsed nest runs once, with its own indices, wherever a thread's share starts.
! REQUIRES: cpu-device
! RUN: %fc -O2 -fopenmp --offload-arch=cpu %s -o %t
! RUN: env GANTRY_DEVICES=cpu OMP_NUM_THREADS=7 %timeout %t
integer :: i, j, k, l, n, hits(5, 3, 4, 11), wanted(5, 3, 4, 11)
n = 5 + command_argument_count()
hits = 0
!$omp target teams distribute parallel do collapse(4)
do l = 2 * n + 1, 1, -1
  do k = 1, n - 1
    do j = 1, n - 2
      do i = 1, n
        hits(i, j, k, l) = hits(i, j, k, l) + i + 10 * j + 100 * k + 1000 * l
      end do
    end do
  end do
end do
do concurrent (i = 1:5, j = 1:3, k = 1:4, l = 1:11)
  wanted(i, j, k, l) = i + 10 * j + 100 * k + 1000 * l
end do
if (any(hits /= wanted)) error stop
end
