! Heat spreads through a plate. This is the serial program that docs/tutorial.md takes to a GPU.
program plate
  implicit none
  integer, parameter :: side = 512, steps = 10
  real(8), allocatable :: heat(:, :), next(:, :)
  real(8) :: total = 0
  integer :: step, x, y, row

  allocate(heat(side, side), next(side, side), source=0d0)
  heat(:, 1) = 64
  do step = 1, steps
    do y = 2, side - 1
      do x = 1, side
        next(x, y) = (heat(x, y - 1) + heat(x, y + 1)) / 2
      end do
    end do
    do row = 2, side - 1
      do x = 1, side
        heat(x, row) = next(x, row)
        total = total + next(x, row)
      end do
    end do
  end do ! step
  print '(a, i0)', 'total ', nint(total)
end program
