// Initialisation, devices and contexts.
#include <algorithm>
#include <cstdio>
#include <utility>

#include "fakes/cuda/exports.h"
#include "fakes/cuda/world.h"

namespace gantry::cuda {
namespace {

constexpr size_t kMostStackBytes = size_t{512} << 10;

api::OpaqueContext& gpu_at(api::Device device) {
  if (static_cast<size_t>(device) >= visible_gpus().size()) reject("%d is no device", device);
  return *visible_gpus()[device];
}

void check_retained(api::Context context) {
  const std::scoped_lock guard(world_lock());
  if (std::ranges::count(visible_gpus(), context) == 0 || !context->is_retained) {
    reject("%p is no context", static_cast<void*>(context));
  }
}

bool are_peers(const api::OpaqueContext& one, const api::OpaqueContext& other) {
  return &one != &other && one.architecture / 10 == other.architecture / 10 &&
         fake::number_from_environment("FAKE_CUDA_PEERS", 1) != 0;
}

int value_of(api::DeviceAttribute attribute, const api::OpaqueContext& gpu) {
  using enum api::DeviceAttribute;
  switch (attribute) {
    case kMaxGridDimX:
      return INT32_MAX;
    case kMaxSharedMemoryPerBlock:
      return kUsualSharedBytes;
    case kWarpSize:
      return 32;
    case kMaxPitch:
      return kMostPitch;
    case kMultiprocessorCount:
      return kProcessors;
    case kMaxThreadsPerMultiprocessor:
      return kThreadsPerProcessor;
    case kComputeCapabilityMajor:
      return gpu.architecture / 10;
    case kComputeCapabilityMinor:
      return gpu.architecture % 10;
    case kPageableMemoryAccess:
      return reaches_pageable_memory() ? 1 : 0;
    case kMaxSharedMemoryPerBlockOptin:
      return kMostSharedBytes;
  }
  reject("%u is no attribute of a device", static_cast<unsigned>(attribute));
}

template <class Value>
Result answer(Value* place, std::type_identity_t<Value> value) {
  *place = value;
  return Result::kSuccess;
}

}  // namespace

Result cuDriverGetVersion(int* version) {
  return without_driver(__func__, [&] { return answer(version, driver_version()); });
}

Result cuInit(unsigned flags) {
  if (flags != 0) reject("cuInit takes no flags");
  return without_driver(__func__, [] { return initialise(); });
}

Result cuDeviceGetCount(int* count) {
  return with_driver(__func__, [&] { return answer(count, visible_gpus().size()); });
}

Result cuDeviceGet(api::Device* device, int ordinal) {
  return with_driver(__func__, [&] {
    gpu_at(ordinal);
    return answer(device, ordinal);
  });
}

Result cuDeviceGetName(char* name, int bytes, api::Device device) {
  return with_driver(__func__, [&] {
    std::snprintf(name, bytes, "Fake GPU %d", gpu_at(device).architecture);
    return Result::kSuccess;
  });
}

Result cuDeviceGetUuid(api::Uuid* uuid, api::Device device) {
  return with_driver(__func__, [&] {
    const auto last = static_cast<uint8_t>(gpu_at(device).serial_number);
    return answer(uuid, {0xfa, 0xce, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, last});
  });
}

Result cuDeviceTotalMem(size_t* bytes, api::Device device) {
  return with_driver(__func__, [&] { return answer(bytes, gpu_at(device).memory_bytes); });
}

Result cuDeviceGetAttribute(int* value, api::DeviceAttribute attribute, api::Device device) {
  return with_driver(__func__, [&] { return answer(value, value_of(attribute, gpu_at(device))); });
}

Result cuDeviceCanAccessPeer(int* can, api::Device device, api::Device peer) {
  return with_driver(__func__,
                     [&] { return answer(can, are_peers(gpu_at(device), gpu_at(peer)) ? 1 : 0); });
}

Result cuDevicePrimaryCtxRetain(api::Context* context, api::Device device) {
  return with_driver(__func__, [&] {
    const std::scoped_lock guard(world_lock());
    fake::trace("  of GPU %d", gpu_at(device).serial_number);
    if (!std::exchange(gpu_at(device).is_retained, true)) {
      fake::start_lasting_thread("cuda-EvtHandlr");
    }
    return answer(context, &gpu_at(device));
  });
}

Result cuCtxPushCurrent(api::Context context) {
  return with_driver(__func__, [&] {
    check_retained(context);
    context_stack().push_back(context);
    return Result::kSuccess;
  });
}

Result cuCtxPopCurrent(api::Context* context) {
  return with_driver(__func__, [&] {
    if (context_stack().empty()) reject("there is no context to pop");
    *context = context_stack().back();
    context_stack().pop_back();
    return Result::kSuccess;
  });
}

Result cuCtxGetCurrent(api::Context* context) {
  return with_driver(__func__, [&] {
    return answer(context, context_stack().empty() ? nullptr : context_stack().back());
  });
}

Result cuCtxGetLimit(size_t* value, api::Limit limit) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    if (limit != api::Limit::kStackSize) reject("only the stack has a limit here");
    const std::scoped_lock guard(world_lock());
    return answer(value, context.stack_bytes);
  });
}

// Every thread that the GPU can hold gets that much of its memory.
Result cuCtxSetLimit(api::Limit limit, size_t value) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    if (limit != api::Limit::kStackSize) reject("only the stack has a limit here");
    if (value > kMostStackBytes) return Result::kInvalidValue;
    drain(context);
    const std::scoped_lock guard(world_lock());
    if (value * kProcessors * kThreadsPerProcessor > context.memory_bytes - context.used_bytes) {
      return Result::kOutOfMemory;
    }
    fake::trace("  a stack of %zu bytes", value);
    return answer(&context.stack_bytes, value);
  });
}

Result cuCtxEnablePeerAccess(api::Context peer, unsigned flags) {
  return with_context(__func__, [&](api::OpaqueContext& context) {
    check_retained(peer);
    if (flags != 0) reject("cuCtxEnablePeerAccess takes no flags");
    if (!are_peers(context, *peer)) reject("these GPUs cannot be peers");
    const std::scoped_lock guard(world_lock());
    return context.peers.insert(peer).second ? Result::kSuccess : Result::kPeerAccessAlreadyEnabled;
  });
}

}  // namespace gantry::cuda
