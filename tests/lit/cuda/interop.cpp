// A program's own calls to the driver share Gantry's context and streams, and Gantry leaves the
// current context as it finds it.
// RUN: %{build} %{driver} && env FAKE_GPU_DELAY=20000 %run

#include <omp.h>

#include <cstring>

#include "check.h"
#include "device.h"
#include "fakes/cuda/declarations.h"

static CUcontext current_context() {
  CUcontext context = nullptr;
  CHECK_EQ(cuCtxGetCurrent(&context), CUDA_SUCCESS);
  return context;
}

static CUcontext primary_context(int device) {
  CUcontext context = nullptr;
  CHECK_EQ(cuDevicePrimaryCtxRetain(&context, device), CUDA_SUCCESS);
  return context;
}

int main() {
  require_device();
  CHECK(current_context() == nullptr);
  CHECK_EQ(cuCtxPushCurrent(primary_context(1)), CUDA_SUCCESS);
  require_device();
  CHECK(current_context() == primary_context(1));

  int value = 0;
  omp_interop_t object = omp_interop_none;
#pragma omp target enter data map(to : value) device(1)
#pragma omp interop init(targetsync : object) device(1)
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_fr_id, nullptr), omp_ifr_cuda);
  CHECK_EQ(std::strcmp(omp_get_interop_str(object, omp_ipr_vendor_name, nullptr), "nvidia"), 0);
  CHECK(omp_get_interop_ptr(object, omp_ipr_device, nullptr) == reinterpret_cast<void*>(1));
  CHECK(omp_get_interop_ptr(object, omp_ipr_device_context, nullptr) == primary_context(1));
  const auto stream =
      static_cast<CUstream>(omp_get_interop_ptr(object, omp_ipr_targetsync, nullptr));

  // The fake is slow to start on this, and the construct must wait for it.
  const auto address = reinterpret_cast<CUdeviceptr>(omp_get_mapped_ptr(&value, 1));
  CHECK_EQ(cuMemsetD8Async(address, 1, sizeof value, stream), CUDA_SUCCESS);
#pragma omp interop use(object) device(1)
  CHECK_EQ(cuMemcpy(reinterpret_cast<CUdeviceptr>(&value), address, sizeof value), 0);
  CHECK_EQ(value, 0x01010101);

  CHECK_EQ(cuMemsetD8Async(address, 2, sizeof value, stream), CUDA_SUCCESS);
#pragma omp interop destroy(object) device(1)
  CHECK_EQ(cuMemcpy(reinterpret_cast<CUdeviceptr>(&value), address, sizeof value), 0);
  CHECK_EQ(value, 0x02020202);
}
