! Six loops, each as a target region on the CPU device and as the best loop for the host. The data is mapped
! once. It prints each target loop's speed as a share of the host's, and their geometric mean.
module loops
  implicit none
  integer, parameter :: m = 62, n = 500
  character(len=*), parameter :: names(6) = &
    [character(len=14) :: 'triad', 'dot', 'stencil_2d', 'stencil_3d', 'scale_rows', 'matrix_vector']
contains
  subroutine on_device(loop, a, b, c, sums, total, n, m)
    integer :: loop, n, m, i, j, k
    real(8) :: a(n, n), b(n, n), c(m, m, m, 2), sums(n), total, own
    select case (loop)
    case (1)
      !$omp target teams distribute parallel do collapse(2)
      do j = 1, n
        do i = 1, n
          a(i, j) = 0.5d0 * a(i, j) + 0.4d0 * b(i, j)
        end do
      end do
    case (2)
      !$omp target teams distribute parallel do collapse(2) reduction(+: total)
      do j = 1, n
        do i = 1, n
          total = total + a(i, j) * b(i, j)
        end do
      end do
    case (3)
      !$omp target teams distribute parallel do collapse(2)
      do j = 2, n - 1
        do i = 2, n - 1
          a(i, j) = 0.25d0 * (b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1))
        end do
      end do
    case (4)
      !$omp target teams distribute parallel do collapse(3)
      do k = 2, m - 1
        do j = 2, m - 1
          do i = 2, m - 1
            c(i, j, k, 1) = c(i - 1, j, k, 2) + c(i + 1, j, k, 2) + c(i, j - 1, k, 2) &
              + c(i, j + 1, k, 2) + c(i, j, k - 1, 2) + c(i, j, k + 1, 2)
          end do
        end do
      end do
    case (5)
      !$omp target teams distribute private(own)
      do j = 1, n
        own = 1 / b(j, j)
        !$omp parallel do
        do i = 1, n
          a(i, j) = own * b(i, j)
        end do
      end do
    case (6)
      !$omp target teams distribute private(own)
      do j = 1, n
        own = 0
        !$omp parallel do reduction(+: own)
        do i = 1, n
          own = own + a(i, j) * b(i, 1)
        end do
        sums(j) = own
      end do
    end select
  end subroutine

  subroutine on_host(loop, a, b, c, sums, total, n, m)
    integer :: loop, n, m, i, j, k
    real(8) :: a(n, n), b(n, n), c(m, m, m, 2), sums(n), total, own
    select case (loop)
    case (1)
      !$omp parallel do
      do j = 1, n
        do i = 1, n
          a(i, j) = 0.5d0 * a(i, j) + 0.4d0 * b(i, j)
        end do
      end do
    case (2)
      !$omp parallel do reduction(+: total)
      do j = 1, n
        do i = 1, n
          total = total + a(i, j) * b(i, j)
        end do
      end do
    case (3)
      !$omp parallel do
      do j = 2, n - 1
        do i = 2, n - 1
          a(i, j) = 0.25d0 * (b(i - 1, j) + b(i + 1, j) + b(i, j - 1) + b(i, j + 1))
        end do
      end do
    case (4)
      !$omp parallel do
      do k = 2, m - 1
        do j = 2, m - 1
          do i = 2, m - 1
            c(i, j, k, 1) = c(i - 1, j, k, 2) + c(i + 1, j, k, 2) + c(i, j - 1, k, 2) &
              + c(i, j + 1, k, 2) + c(i, j, k - 1, 2) + c(i, j, k + 1, 2)
          end do
        end do
      end do
    case (5)
      !$omp parallel do private(own)
      do j = 1, n
        own = 1 / b(j, j)
        do i = 1, n
          a(i, j) = own * b(i, j)
        end do
      end do
    case (6)
      !$omp parallel do private(own)
      do j = 1, n
        own = 0
        !$omp simd reduction(+: own)
        do i = 1, n
          own = own + a(i, j) * b(i, 1)
        end do
        sums(j) = own
      end do
    end select
  end subroutine
end module

program kernels
  use loops
  use omp_lib
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :, :, :), sums(:)
  real(8) :: total, shares(size(names)), best(2)
  integer :: loop, round

  allocate(a(n, n), b(n, n), c(m, m, m, 2), sums(n), source=1d0)
  total = 0
  !$omp target enter data map(to: a, b, c, sums)
  do loop = 1, size(names)
    best = huge(best)
    do round = 1, 8
      best = min(best, [seconds_of(on_host), seconds_of(on_device)])
    end do
    shares(loop) = best(1) / best(2)
    print '(a, 2f9.1, a, f6.2)', names(loop), 1d6 * best, ' us', shares(loop)
  end do
  print '(a, t36, f6.2)', 'geometric mean', product(shares)**(1d0 / size(shares))
contains
  real(8) function seconds_of(version)
    procedure(on_host) :: version
    integer, parameter :: repeats = 50
    integer :: repeat
    seconds_of = omp_get_wtime()
    do repeat = 1, repeats
      call version(loop, a, b, c, sums, total, n, m)
    end do
    seconds_of = (omp_get_wtime() - seconds_of) / repeats
  end function
end program
