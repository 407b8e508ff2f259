// Copies and fills.
#include <cstring>

#include "backends/queue.h"
#include "fakes/cuda/memory.h"
#include "fakes/cuda/streams.h"

namespace gantry::cuda {
namespace {

/// The driver would copy pageable memory, but it would stall the caller to do so.
void check_asynchronous(CUctx_st& context, CUdeviceptr address, size_t bytes) {
  if (!check_range(context, address, bytes) && !reaches_pageable_memory()) {
    reject("a stream is given the pageable memory at %#llx", address);
  }
}

CUresult enqueue_copy(CUctx_st& context, CUstream stream, const backend::Copy& copy) {
  if (copy.bytes == 0 || copy.rows == 0) reject("a copy is empty");
  check_asynchronous(context, copy.source, (copy.rows - 1) * copy.source_pitch + copy.bytes);
  check_asynchronous(context, copy.destination,
                     (copy.rows - 1) * copy.destination_pitch + copy.bytes);
  fake::trace("  %zu x %zu bytes", copy.rows, copy.bytes);
  return enqueue(context, stream, [copy] { backend::copy_on_host(copy); });
}

void check_rectangle(const CUDA_MEMCPY3D& box) {
  if (box.srcMemoryType != CU_MEMORYTYPE_UNIFIED || box.dstMemoryType != CU_MEMORYTYPE_UNIFIED ||
      (box.srcXInBytes | box.srcY | box.srcZ | box.dstXInBytes | box.dstY | box.dstZ) != 0 ||
      box.Depth != 1) {
    reject("the fake copies only rectangles, by their unified addresses");
  }
  if ((box.srcLOD | box.dstLOD) != 0 || box.reserved0 != nullptr || box.reserved1 != nullptr) {
    reject("a copy sets a reserved field");
  }
  for (const size_t pitch : {box.srcPitch, box.dstPitch}) {
    if (pitch < box.WidthInBytes || pitch > kMostPitch) reject("a pitch is %zu", pitch);
  }
  if (std::min(box.srcHeight, box.dstHeight) < box.Height)
    reject("a copy is higher than its memory");
}

}  // namespace

extern "C" CUresult cuMemcpy(CUdeviceptr destination, CUdeviceptr source, size_t bytes) {
  return with_context(__func__, [&](CUctx_st& context) {
    check_range(context, destination, bytes);
    check_range(context, source, bytes);
    backend::copy_on_host({.destination = destination, .source = source, .bytes = bytes});
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuMemcpyAsync(CUdeviceptr destination, CUdeviceptr source, size_t bytes,
                                  CUstream stream) {
  return with_context(__func__, [&](CUctx_st& context) {
    return enqueue_copy(context, stream,
                        {.destination = destination, .source = source, .bytes = bytes});
  });
}

extern "C" CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* box, CUstream stream) {
  return with_context(__func__, [&](CUctx_st& context) {
    check_rectangle(*box);
    return enqueue_copy(context, stream,
                        {.destination = box->dstDevice,
                         .source = box->srcDevice,
                         .bytes = box->WidthInBytes,
                         .rows = box->Height,
                         .destination_pitch = box->dstPitch,
                         .source_pitch = box->srcPitch});
  });
}

extern "C" CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t bytes,
                                    CUstream stream) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (!check_range(context, address, bytes)) reject("%#llx is not the GPU's to fill", address);
    return enqueue(context, stream,
                   [=] { std::memset(reinterpret_cast<void*>(address), value, bytes); });
  });
}

}  // namespace gantry::cuda
