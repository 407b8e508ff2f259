// The fake driver rejects each kind of mistake that the other tests count on it to find.
// RUN: %build-host %{driver} && %run none
// DEFINE: %{says} = 2>&1 | FileCheck %s --match-full-lines -DTEXT
// RUN: not --crash %t early %{says}="cuDeviceGetCount comes before cuInit"
// RUN: not --crash %t no-context %{says}="cuMemAlloc is called with no current context"
// RUN: not --crash %t other-context %{says}="the stream is not of the current context"
// RUN: not --crash %t handle %{says}="is no stream"
// RUN: not --crash %t range %{says}="leave the block of 64"
// RUN: not --crash %t pageable %{says}="a stream is given the pageable memory"
// RUN: not --crash %t peer %{says}="is on another GPU"
// RUN: not --crash %t free %{says}="is freed the wrong way"
// RUN: not --crash %t time %{says}="an event has no time"
// CHECK: fake: REJECTED: {{.*}}[[TEXT]]{{.*}}

#include <string_view>

#include "check.h"
#include "fakes/cuda/declarations.h"

int main(int, char** argv) {
  const std::string_view mistake = argv[1];
  int count = 0;
  if (mistake == "early") cuDeviceGetCount(&count);
  cuInit(0);
  CUcontext contexts[2];
  CUstream streams[2];
  CUdeviceptr blocks[2];
  if (mistake == "no-context") cuMemAlloc(&blocks[0], 64);
  for (int gpu = 0; gpu < 2; ++gpu) {
    cuDevicePrimaryCtxRetain(&contexts[gpu], gpu);
    cuCtxPushCurrent(contexts[gpu]);
    cuStreamCreate(&streams[gpu], CU_STREAM_NON_BLOCKING);
    cuMemAlloc(&blocks[gpu], 64);
  }
  CUevent event = nullptr;
  float time = 0;
  cuEventCreate(&event, 0);
  const auto pageable = reinterpret_cast<CUdeviceptr>(&count);
  if (mistake == "other-context") cuStreamSynchronize(streams[0]);
  if (mistake == "handle") cuStreamSynchronize(reinterpret_cast<CUstream>(event));
  if (mistake == "range") cuMemsetD8Async(blocks[1] + 1, 0, 64, streams[1]);
  if (mistake == "pageable") cuMemcpyAsync(blocks[1], pageable, sizeof count, streams[1]);
  if (mistake == "peer") cuMemcpyAsync(blocks[1], blocks[0], 64, streams[1]);
  if (mistake == "free") cuMemFreeHost(reinterpret_cast<void*>(blocks[1]));
  if (mistake == "time") cuEventElapsedTime(&time, event, event);

  // Memory has no more alignment than is promised, and is not zero.
  CHECK_EQ(blocks[1] % 512, 256);
  cuMemcpy(pageable, blocks[1], sizeof count);
  CHECK(count != 0);
  cuMemsetD8Async(blocks[1], 0, 64, streams[1]);
  CHECK_EQ(cuStreamSynchronize(streams[1]), CUDA_SUCCESS);
  cuMemcpy(pageable, blocks[1], sizeof count);
  CHECK_EQ(count, 0);
}
