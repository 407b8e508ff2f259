// One NVIDIA GPU.
#pragma once

#include <map>
#include <memory>

#include "backends/cuda/context.h"
#include "backends/cuda/event.h"
#include "backends/cuda/machine.h"
#include "backends/cuda/memory.h"
#include "backends/cuda/needs.h"
#include "backends/gpu/stream_device.h"
#include "base/lock.h"

namespace gantry::cuda {

class Device final : public gpu::StreamDevice {
 public:
  Device(gpu::StreamBackend& family, int number, const Driver& driver, const Gpu& gpu);

  const backend::Identity& identity() override { return identity_; }
  const gpu::Limits& limits() override { return limits_; }
  bool reaches_host_memory() override { return context_.gpu().reaches_pageable_memory; }
  bool reaches(backend::Device& peer) override;

  base::Status start() override { return context_.retain(); }
  base::Status load_image(backend::Image image, std::unique_ptr<gpu::Code>& code) override;
  base::Status make_stream(gpu::Stream::Use use, std::unique_ptr<gpu::Stream>& stream) override;
  base::Status make_event(gpu::Event::Kind kind, std::unique_ptr<gpu::Event>& event) override;
  Health health() override { return context_.health(); }
  backend::NativeHandles native_handles() override;

  backend::DeviceAddress allocate_memory(size_t bytes, size_t alignment,
                                         backend::MemoryKind kind) override {
    return memory_.allocate(bytes, alignment, kind);
  }
  void free_memory(backend::DeviceAddress address, backend::MemoryKind kind) override {
    memory_.free(address, kind);
  }
  std::string why_no_memory() override { return memory_.why_none(); }
  base::Status pin(uintptr_t address, size_t bytes, backend::DeviceAddress& on_device) override {
    return memory_.pin(address, bytes, on_device);
  }
  void unpin(uintptr_t address) override { memory_.unpin(address); }
  bool is_pinned(uintptr_t address, size_t bytes) override {
    return memory_.is_pinned(address, bytes);
  }

 private:
  base::Status load_native(const void* image, const Needs& needs, std::unique_ptr<gpu::Code>& code);
  base::Status reserve_stack(const Needs& needs);
  bool open_access_to(const Context& peer);

  Context context_;
  Memory memory_{context_};
  Clock clock_{context_};
  backend::Identity identity_;
  gpu::Limits limits_;
  base::Lock setup_lock_;                    ///< For the context's stack size, and the next.
  std::map<api::Device, bool> peer_access_;  ///< For each peer that has been tried.
};

}  // namespace gantry::cuda
