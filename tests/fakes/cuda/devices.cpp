// Initialisation, devices and contexts.
#include <algorithm>
#include <cstdio>
#include <utility>

#include "fakes/cuda/world.h"

namespace gantry::cuda {
namespace {

constexpr size_t kMostStackBytes = size_t{512} << 10;

CUctx_st& gpu_at(CUdevice device) {
  if (static_cast<size_t>(device) >= visible_gpus().size()) reject("%d is no device", device);
  return *visible_gpus()[device];
}

void check_retained(CUcontext context) {
  const std::scoped_lock guard(world_lock());
  if (std::ranges::count(visible_gpus(), context) == 0 || !context->is_retained) {
    reject("%p is no context", static_cast<void*>(context));
  }
}

bool are_peers(const CUctx_st& one, const CUctx_st& other) {
  return &one != &other && one.architecture / 10 == other.architecture / 10 &&
         fake::number_from_environment("FAKE_CUDA_PEERS", 1) != 0;
}

int value_of(CUdevice_attribute attribute, const CUctx_st& gpu) {
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      return INT32_MAX;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      return kUsualSharedBytes;
    case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
      return 32;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
      return kMostPitch;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      return kProcessors;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR:
      return kThreadsPerProcessor;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      return gpu.architecture / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      return gpu.architecture % 10;
    case CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS:
      return reaches_pageable_memory() ? 1 : 0;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
      return kMostSharedBytes;
    default:
      reject("the fake does not tell a device's attribute %u", static_cast<unsigned>(attribute));
  }
}

template <class Value>
CUresult answer(Value* place, std::type_identity_t<Value> value) {
  *place = value;
  return CUDA_SUCCESS;
}

}  // namespace

extern "C" CUresult cuDriverGetVersion(int* version) {
  return without_driver(__func__, [&] { return answer(version, driver_version()); });
}

extern "C" CUresult cuInit(unsigned flags) {
  if (flags != 0) reject("cuInit takes no flags");
  return without_driver(__func__, [] { return initialise(); });
}

extern "C" CUresult cuDeviceGetCount(int* count) {
  return with_driver(__func__, [&] { return answer(count, visible_gpus().size()); });
}

extern "C" CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return with_driver(__func__, [&] {
    gpu_at(ordinal);
    return answer(device, ordinal);
  });
}

extern "C" CUresult cuDeviceGetName(char* name, int bytes, CUdevice device) {
  return with_driver(__func__, [&] {
    std::snprintf(name, bytes, "Fake GPU %d", gpu_at(device).architecture);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  return with_driver(__func__, [&] {
    const auto last = static_cast<char>(gpu_at(device).serial_number);
    return answer(uuid, {'\xfa', '\xce', 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, last});
  });
}

extern "C" CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return with_driver(__func__, [&] { return answer(bytes, gpu_at(device).memory_bytes); });
}

extern "C" CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute,
                                         CUdevice device) {
  return with_driver(__func__, [&] { return answer(value, value_of(attribute, gpu_at(device))); });
}

extern "C" CUresult cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer) {
  return with_driver(__func__,
                     [&] { return answer(can, are_peers(gpu_at(device), gpu_at(peer)) ? 1 : 0); });
}

extern "C" CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return with_driver(__func__, [&] {
    const std::scoped_lock guard(world_lock());
    fake::trace("  of GPU %d", gpu_at(device).serial_number);
    if (!std::exchange(gpu_at(device).is_retained, true)) {
      fake::start_lasting_thread("cuda-EvtHandlr");
    }
    return answer(context, &gpu_at(device));
  });
}

extern "C" CUresult cuCtxPushCurrent(CUcontext context) {
  return with_driver(__func__, [&] {
    check_retained(context);
    context_stack().push_back(context);
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuCtxPopCurrent(CUcontext* context) {
  return with_driver(__func__, [&] {
    if (context_stack().empty()) reject("there is no context to pop");
    *context = context_stack().back();
    context_stack().pop_back();
    return CUDA_SUCCESS;
  });
}

extern "C" CUresult cuCtxGetCurrent(CUcontext* context) {
  return with_driver(__func__, [&] {
    return answer(context, context_stack().empty() ? nullptr : context_stack().back());
  });
}

extern "C" CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (limit != CU_LIMIT_STACK_SIZE) reject("only the stack has a limit here");
    const std::scoped_lock guard(world_lock());
    return answer(value, context.stack_bytes);
  });
}

// Every thread that the GPU can hold gets that much of its memory.
extern "C" CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return with_context(__func__, [&](CUctx_st& context) {
    if (limit != CU_LIMIT_STACK_SIZE) reject("only the stack has a limit here");
    if (value > kMostStackBytes) return CUDA_ERROR_INVALID_VALUE;
    drain(context);
    const std::scoped_lock guard(world_lock());
    if (value * kProcessors * kThreadsPerProcessor > context.memory_bytes - context.used_bytes) {
      return CUDA_ERROR_OUT_OF_MEMORY;
    }
    fake::trace("  a stack of %zu bytes", value);
    return answer(&context.stack_bytes, value);
  });
}

extern "C" CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return with_context(__func__, [&](CUctx_st& context) {
    check_retained(peer);
    if (flags != 0) reject("cuCtxEnablePeerAccess takes no flags");
    if (!are_peers(context, *peer)) reject("these GPUs cannot be peers");
    const std::scoped_lock guard(world_lock());
    return context.peers.insert(peer).second ? CUDA_SUCCESS
                                             : CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  });
}

}  // namespace gantry::cuda
