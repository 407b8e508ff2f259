#include "backends/cuda/stream.h"

#include <array>

#include "backends/cuda/code.h"
#include "backends/cuda/event.h"
#include "base/diagnostics.h"

namespace gantry::cuda {
namespace {

const Kernel& kernel_of(const gpu::Dispatch& dispatch) {
  return *static_cast<const Kernel*>(dispatch.kernel->function.handle);
}

}  // namespace

base::Status Stream::create() {
  return context_.call(&Driver::cuStreamCreate, &handle_, api::kStreamNonBlocking);
}

// All memory is in one address space, so the driver works out the direction.
base::Status Stream::copy(const backend::Copy& copy) {
  const auto is_legal = [&](size_t pitch) {
    return pitch >= copy.bytes && pitch <= context_.gpu().most_pitch;
  };
  if (copy.rows > 1 && is_legal(copy.source_pitch) && is_legal(copy.destination_pitch)) {
    return copy_rectangle(copy);
  }
  for (size_t row = 0; row < copy.rows; ++row) {
    base::Status status =
        context_.call(&Driver::cuMemcpyAsync, copy.destination + row * copy.destination_pitch,
                      copy.source + row * copy.source_pitch, copy.bytes, handle_);
    if (!status.ok()) return status;
  }
  return {};
}

// cuMemcpy2DAsync may refuse, within a device, a pitch that cuMemAllocPitch did not choose.
base::Status Stream::copy_rectangle(const backend::Copy& copy) {
  const auto end = [&](api::Address address, size_t pitch) {
    return api::Copy3d::End{
        .type = api::MemoryType::kUnified, .address = address, .pitch = pitch, .height = copy.rows};
  };
  const api::Copy3d box{.source = end(copy.source, copy.source_pitch),
                        .destination = end(copy.destination, copy.destination_pitch),
                        .width_bytes = copy.bytes,
                        .height = copy.rows,
                        .depth = 1};
  return context_.call(&Driver::cuMemcpy3DAsync, &box, handle_);
}

base::Status Stream::fill(backend::DeviceAddress address, uint8_t value, size_t bytes) {
  return context_.call(&Driver::cuMemsetD8Async, address, value, bytes, handle_);
}

// Every parameter is one word, so the arguments already lie as the kernel wants them.
base::Status Stream::dispatch(const gpu::Dispatch& dispatch) {
  if (base::Status status = allow_shared_memory(dispatch); !status.ok()) return status;
  size_t bytes = dispatch.arguments.size_bytes();
  const auto key = [](uintptr_t value) { return reinterpret_cast<void*>(value); };
  std::array<void*, 5> extra{key(api::kLaunchBufferPointer),
                             const_cast<base::Word*>(dispatch.arguments.data()),
                             key(api::kLaunchBufferSize), &bytes, key(api::kLaunchEnd)};
  const auto& [teams, threads] = dispatch.geometry;
  return context_.call(&Driver::cuLaunchKernel, kernel_of(dispatch).function, teams[0], teams[1],
                       teams[2], threads[0], threads[1], threads[2], dispatch.dynamic_shared_bytes,
                       handle_, nullptr, bytes == 0 ? nullptr : extra.data());
}

// It asks for all there is, so that threads which launch one kernel cannot undo each other's wish.
base::Status Stream::allow_shared_memory(const gpu::Dispatch& dispatch) {
  const Kernel& kernel = kernel_of(dispatch);
  const Gpu& gpu = context_.gpu();
  const size_t bytes = size_t{kernel.shared_bytes} + dispatch.dynamic_shared_bytes;
  if (bytes <= gpu.usual_shared_bytes) return {};
  if (bytes > gpu.most_shared_bytes) {
    return base::Status::error(base::format(
        "each team needs %zu bytes of shared memory, %u of them dynamic, and this GPU has %u",
        bytes, dispatch.dynamic_shared_bytes, gpu.most_shared_bytes));
  }
  return context_.call(&Driver::cuFuncSetAttribute, kernel.function,
                       api::FunctionAttribute::kMaxDynamicSharedSizeBytes,
                       gpu.most_shared_bytes - kernel.shared_bytes);
}

base::Status Stream::record(gpu::Event& event) {
  return context_.call(&Driver::cuEventRecord, static_cast<Event&>(event).handle(), handle_);
}

base::Status Stream::wait_for(gpu::Event& event) {
  return context_.call(&Driver::cuStreamWaitEvent, handle_, static_cast<Event&>(event).handle(), 0);
}

base::Status Stream::synchronize() { return context_.call(&Driver::cuStreamSynchronize, handle_); }

}  // namespace gantry::cuda
