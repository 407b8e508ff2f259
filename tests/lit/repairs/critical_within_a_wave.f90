! Flang's critical construct is a lock that all the lanes of a wave ask for at once.
! RUN: %needs locks_within_a_wave sim-amd -O2
! RUN: %if cuda-toolkit %{ %needs names_in_ptx sm_90 -O2 %}
program main
  integer :: total, i
  total = 0
  !$omp target parallel do map(total)
  do i = 1, 256
    !$omp critical
    total = total + i
    !$omp end critical
  end do
  if (total /= 32896) stop 1
end
