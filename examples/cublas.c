// cuBLAS works on mapped arrays, in order with the target regions around it.
//
//   gantry-cc -O2 -fopenmp --offload-arch=sm_90 cublas.c -o cublas \
//     -I$CUDA_HOME/include -L$CUDA_HOME/lib64 -lcublas -lcudart
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 1 << 20 };

static void require(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "cublas: %s failed\n", what);
  exit(1);
}

int main(void) {
  static double x[kCount], y[kCount];
  const double scale = 3;
  const int device = omp_get_default_device();

#pragma omp target data map(alloc : x) map(from : y)
  {
#pragma omp target teams distribute parallel for nowait depend(out : y)
    for (int i = 0; i < kCount; i++) {
      x[i] = i;
      y[i] = 1;
    }

    // What goes to the object's stream runs after the tasks that the object depends on.
    omp_interop_t interop = omp_interop_none;
#pragma omp interop init(targetsync : interop) depend(inout : y)
    require(omp_get_interop_int(interop, omp_ipr_fr_id, NULL) == omp_ifr_cuda, "finding a GPU");
    cudaStream_t stream = omp_get_interop_ptr(interop, omp_ipr_targetsync, NULL);
    const int gpu = (int)(intptr_t)omp_get_interop_ptr(interop, omp_ipr_device, NULL);

    cublasHandle_t cublas = NULL;
    require(cudaSetDevice(gpu) == cudaSuccess, "cudaSetDevice");
    require(cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
    require(cublasSetStream(cublas, stream) == CUBLAS_STATUS_SUCCESS, "cublasSetStream");
    require(cublasDaxpy(cublas, kCount, &scale, omp_get_mapped_ptr(x, device), 1,
                        omp_get_mapped_ptr(y, device), 1) == CUBLAS_STATUS_SUCCESS,
            "cublasDaxpy");

    // The tasks that depend on this one run after what is in the stream now.
#pragma omp interop use(interop) nowait depend(inout : y)
#pragma omp target teams distribute parallel for nowait depend(inout : y)
    for (int i = 0; i < kCount; i++) y[i] *= 2;
#pragma omp taskwait

    cublasDestroy(cublas);
#pragma omp interop destroy(interop)
  }

  for (int i = 0; i < kCount; i++) require(y[i] == 2 * (scale * i + 1), "the check of the result");
  printf("y = 2 (3 x + 1) in all %d places\n", kCount);
}
