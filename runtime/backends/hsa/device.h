// One AMD GPU.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <string>

#include "backends/gpu/stream_device.h"
#include "backends/hsa/commands.h"
#include "backends/hsa/faults.h"
#include "backends/hsa/machine.h"
#include "backends/hsa/ring.h"
#include "base/lock.h"

namespace gantry::hsa {

class Device final : public gpu::StreamDevice {
 public:
  Device(gpu::StreamBackend& family, int number, const Machine& machine, const Gpu& gpu);

  const backend::Identity& identity() override { return identity_; }
  bool reaches_host_memory() override { return gpu_.reaches_host_memory; }
  bool prefers_zero_copy() override { return gpu_.is_apu; }
  bool reaches(backend::Device& peer) override;
  const gpu::Limits& limits() override { return limits_; }

  base::Status start() override;
  base::Status load_image(backend::Image image, std::unique_ptr<gpu::Code>& code) override;
  backend::DeviceAddress allocate_memory(size_t bytes, size_t alignment,
                                         backend::MemoryKind kind) override;
  void free_memory(backend::DeviceAddress address, backend::MemoryKind kind) override;
  std::string why_no_memory() override;
  base::Status pin(uintptr_t address, size_t bytes, backend::DeviceAddress& on_device) override;
  void unpin(uintptr_t address) override;
  bool is_pinned(uintptr_t address, size_t bytes) override;
  base::Status make_stream(gpu::Stream::Use use, std::unique_ptr<gpu::Stream>& stream) override;
  base::Status make_event(gpu::Event::Kind kind, std::unique_ptr<gpu::Event>& event) override;
  Health health() override { return faults_.health(); }
  backend::NativeHandles native_handles() override;

 private:
  /// With more queues than the hardware has, the driver takes turns among them, which is slow.
  static constexpr size_t kMostRings = 4;

  static hsa_status_t on_event(const hsa_amd_event_t* event, void* data);

  base::Status next_ring(Ring*& ring);

  static inline constinit std::atomic<Device*> last_started = nullptr;

  const Machine& machine_;
  const Gpu& gpu_;
  backend::Identity identity_;
  gpu::Limits limits_;
  Faults faults_;
  CommandPool commands_;
  Device* started_before_ = nullptr;
  base::Lock refusal_lock_;
  std::string last_refusal_;  ///< Of an allocation.
  base::Lock rings_lock_;
  std::array<Ring*, kMostRings> rings_{};
  size_t streams_ = 0;
};

}  // namespace gantry::hsa
