// As much of cuBLAS and the CUDA runtime as examples/cublas.c uses, on the fake driver, whose
// device memory the host can reach. The product comes after the work that is in the stream.
#include <cublas_v2.h>
#include <cuda.h>

#include <cstddef>

struct cublasContext {
  CUstream stream = nullptr;
};

cudaError_t cudaSetDevice(int device) {
  CUcontext context = nullptr;
  const bool is_set = cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS &&
                      cuCtxPushCurrent(context) == CUDA_SUCCESS;
  return is_set ? cudaSuccess : cudaErrorInvalidDevice;
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDaxpy(cublasHandle_t handle, int n, const double* alpha, const double* x,
                           int incx, double* y, int incy) {
  const CUresult result = cuStreamSynchronize(handle->stream);
  for (ptrdiff_t i = 0; i < n; ++i) y[i * incy] += *alpha * x[i * incx];
  return result == CUDA_SUCCESS ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}
