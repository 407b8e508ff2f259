// One simulated GPU.
#pragma once

#include <atomic>
#include <memory>

#include "backends/gpu/device.h"
#include "backends/hosted/queue.h"
#include "backends/hosted/runners.h"
#include "simulator/engine/interface.h"

namespace gantry::sim {

class Device final : public gpu::Device, hosted::Processor {
 public:
  Device(backend::HostServices& host, hosted::Runners& runners, int index, int number);

  const backend::Identity& identity() override {
    return identities_[static_cast<size_t>(vendor_.load())];
  }
  base::Status find_native_handles(backend::NativeHandles& handles) override;
  base::Status borrow_foreign_stream(backend::ForeignStream*& stream) override;
  bool reaches_host_memory() override { return true; }
  void share_host_memory() override { uses_host_memory_ = true; }
  void share_host_range(uintptr_t address, size_t bytes) override;
  base::Status register_host_memory(uintptr_t address, size_t bytes,
                                    backend::DeviceAddress& on_device) override;
  void unregister_host_memory(uintptr_t address, size_t bytes) override;
  backend::DeviceAddress allocate(size_t bytes, size_t alignment,
                                  backend::MemoryKind kind) override;
  void free(backend::DeviceAddress address, backend::MemoryKind kind) override;
  backend::Queue& borrow_queue(backend::QueueMode mode) override { return queues_.borrow(mode); }
  void return_queue(backend::Queue& queue) override { queues_.give_back(queue); }

  const gpu::Limits& limits() override;
  base::Status load_code(backend::Image image, std::unique_ptr<gpu::Code>& code) override;
  bool is_alive() override { return !has_failed_.load(); }

 private:
  base::Status execute(const backend::Launch& launch) override;

  std::array<backend::Identity, 2> identities_;  ///< By Vendor.
  hosted::QueuePool queues_;
  Owner owner_;
  std::atomic<bool> uses_host_memory_ = false;
  std::atomic<Vendor> vendor_ = Vendor::kNvidia;  ///< Of the image that was loaded last.
  std::atomic<bool> has_failed_ = false;
};

}  // namespace gantry::sim
