// Common shapes of `target` loops. Each has a hand-written twin of its name in kernels.cu.
#pragma once

#include <cassert>
#include <cstddef>

inline void triad(double* a, const double* b, const double* c, double scale, size_t count) {
#pragma omp target teams distribute parallel for is_device_ptr(a, b, c)
  for (size_t i = 0; i < count; ++i) a[i] = b[i] + scale * c[i];
}

inline void stencil(double* out, const double* in, size_t side) {
#pragma omp target teams distribute parallel for collapse(2) is_device_ptr(out, in)
  for (size_t y = 1; y < side - 1; ++y) {
    for (size_t x = 1; x < side - 1; ++x) {
      const size_t i = y * side + x;
      out[i] = 0.5 * in[i] + 0.125 * (in[i - 1] + in[i + 1] + in[i - side] + in[i + side]);
    }
  }
}

inline void asserting(double* a, const double* b, int count) {
#pragma omp target teams distribute parallel for is_device_ptr(a, b)
  for (int i = 0; i < count; ++i) {
    assert(b[i] > 0);
    a[i] = 2 * b[i];
  }
}

inline void stencil3(double* out, const double* in, int n) {
#pragma omp target teams distribute parallel for collapse(3) is_device_ptr(out, in)
  for (int z = 1; z < n - 1; ++z) {
    for (int y = 1; y < n - 1; ++y) {
      for (int x = 1; x < n - 1; ++x) {
        const int i = (z * n + y) * n + x;
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
      }
    }
  }
}

inline void scaling(double* out, const double* matrix, const double* x, size_t side) {
#pragma omp target teams distribute is_device_ptr(out, matrix, x)
  for (size_t row = 0; row < side; ++row) {
    const double factor = x[row];
#pragma omp parallel for
    for (size_t j = 0; j < side; ++j) out[row * side + j] = factor * matrix[row * side + j];
  }
}

inline void matvec(double* y, const double* matrix, const double* x, size_t side) {
#pragma omp target teams distribute is_device_ptr(y, matrix, x)
  for (size_t row = 0; row < side; ++row) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (size_t j = 0; j < side; ++j) sum += matrix[row * side + j] * x[j];
    y[row] = sum;
  }
}

inline double dot(const double* b, const double* c, size_t count) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) is_device_ptr(b, c)
  for (size_t i = 0; i < count; ++i) sum += b[i] * c[i];
  return sum;
}

inline void empty() {
#pragma omp target
  {
  }
}
