! In `do concurrent`, temporaries are private, and reductions and flags reach the host.
! RUN: %needs concurrent_variables sim-amd -O2 -fdo-concurrent-to-openmp=device
integer :: values(500), pair(2), total, place, i
total = 4
place = 0
do concurrent (i = 1:500) reduce(+: total)
  total = total + 2
end do
do concurrent (i = 1:500)
  pair = [i, 2 * i]
  values(i) = sum(pair)
  if (i == 77) place = i
end do
if (total /= 1004 .or. place /= 77 .or. any(values /= [(3 * i, i = 1, 500)])) stop 1
end
