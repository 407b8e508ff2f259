// The hand-written CUDA that compare.cpp measures Gantry against.
#include <assert.h>
#include <stddef.h>

extern "C" __global__ void empty() {}

extern "C" __global__ void triad(double* __restrict__ a, const double* __restrict__ b,
                                 const double* __restrict__ c, double scale, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) a[i] = b[i] + scale * c[i];
}

/// One thread for each inner point of a square.
extern "C" __global__ void stencil(double* __restrict__ out, const double* __restrict__ in,
                                   size_t side) {
  const size_t x = 1 + size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const size_t y = 1 + size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (x >= side - 1 || y >= side - 1) return;
  const size_t i = y * side + x;
  out[i] = 0.5 * in[i] + 0.125 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
}

extern "C" __global__ void stencil3(double* __restrict__ out, const double* __restrict__ in, int n) {
  const int x = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  const int y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  const int z = 1 + blockIdx.z * blockDim.z + threadIdx.z;
  if (x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  const int i = (z * n + y) * n + x;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
}

extern "C" __global__ void asserting(double* __restrict__ a, const double* __restrict__ b, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  assert(b[i] > 0);
  a[i] = 2 * b[i];
}

/// One block for each row.
extern "C" __global__ void scaling(double* __restrict__ out, const double* __restrict__ matrix,
                                   const double* __restrict__ x, size_t side) {
  const double factor = x[blockIdx.x];
  const size_t first = blockIdx.x * side;
  for (size_t j = threadIdx.x; j < side; j += blockDim.x) out[first + j] = factor * matrix[first + j];
}

/// One block, of whole warps, for each row.
extern "C" __global__ void matvec(double* __restrict__ y, const double* __restrict__ matrix,
                                  const double* __restrict__ x, size_t side) {
  __shared__ double of_warp[32];
  double sum = 0;
  for (size_t j = threadIdx.x; j < side; j += blockDim.x) sum += matrix[blockIdx.x * side + j] * x[j];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  sum = threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x == 0) y[blockIdx.x] = sum;
}

/// Each block, of a power of two up to 1024 threads, leaves one sum for the host to add up.
extern "C" __global__ void dot(double* __restrict__ sums, const double* __restrict__ b,
                               const double* __restrict__ c, size_t count) {
  __shared__ double partial[1024];
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  double sum = 0;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    sum += b[i] * c[i];
  }
  partial[threadIdx.x] = sum;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}
