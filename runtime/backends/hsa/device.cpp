#include "backends/hsa/device.h"

#include <omp.h>

#include "backends/hsa/event.h"
#include "backends/hsa/executable.h"
#include "backends/hsa/memory.h"
#include "backends/hsa/stream.h"
#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using base::Status;

constexpr int kAmdVendorId = 1;

backend::Identity identity_of(const Gpu& gpu) {
  return {.vendor_name = "amd",
          .vendor_id = kAmdVendorId,
          .runtime_name = "hsa",
          .runtime_id = omp_ifr_hsa,
          .unique_id = gpu.unique_id,
          .description = base::format("%s (%s), %u compute units, %zu MiB", gpu.product.c_str(),
                                      gpu.target().text().c_str(), gpu.compute_units,
                                      gpu.device_pool.bytes >> 20)};
}

}  // namespace

Device::Device(gpu::StreamBackend& family, int number, const Machine& machine, const Gpu& gpu)
    : StreamDevice(family, number),
      machine_(machine),
      gpu_(gpu),
      identity_(identity_of(gpu)),
      limits_{.processors = gpu.compute_units,
              .most_teams = INT32_MAX,
              .most_threads = gpu.most_grid_threads,
              .ticks_per_second = gpu.ticks_per_second},
      commands_(machine, gpu, faults_) {}

bool Device::reaches(backend::Device& peer) {
  return &peer == this || gpu_.is_peer_of(static_cast<Device&>(peer).gpu_.agent);
}

// One handler serves all devices. ROCr may refuse it if the program has its own, which then
// decides.
Status Device::start() {
  started_before_ = last_started;
  while (!last_started.compare_exchange_weak(started_before_, this)) {
  }
  if (started_before_ != nullptr) return {};
  const hsa_status_t code = rocr.amd_register_system_event_handler.unchecked(on_event, nullptr);
  if (code == HSA_STATUS_ERROR) return {};
  return status_of(rocr.amd_register_system_event_handler.name, code);
}

// ROCr ends the process with a message of its own unless a handler claims the event. Gantry claims
// only one that it is sure to report, or a HIP kernel's fault would turn into a hang.
hsa_status_t Device::on_event(const hsa_amd_event_t* event, void* /*data*/) {
  const int type = event->event_type;
  if (type != HSA_AMD_GPU_MEMORY_FAULT_EVENT && type != kHardwareExceptionEvent) {
    return HSA_STATUS_ERROR;
  }
  for (Device* device = last_started; device != nullptr; device = device->started_before_) {
    if (device->gpu_.agent.handle != event->memory_fault.agent.handle) continue;
    const bool will_report = device->commands_.has_work_under_way();
    device->faults_.note_event(*event);
    if (will_report) return HSA_STATUS_SUCCESS;
  }
  return HSA_STATUS_ERROR;
}

Status Device::load_image(backend::Image image, std::unique_ptr<gpu::Code>& code) {
  return load_executable(gpu_, faults_, image, code);
}

// Shared memory is host memory too: it is coherent on every GPU, with or without page faults.
backend::DeviceAddress Device::allocate_memory(size_t bytes, size_t alignment,
                                               backend::MemoryKind kind) {
  const Pool& pool = kind == backend::MemoryKind::kDevice ? gpu_.device_pool : gpu_.host_pool;
  uintptr_t address = 0;
  const Status status = allocate_block(machine_, gpu_, pool, bytes, alignment, address);
  if (status.ok()) return address;
  const std::scoped_lock guard(refusal_lock_);
  last_refusal_ = status.reason();
  return 0;
}

std::string Device::why_no_memory() {
  const std::scoped_lock guard(refusal_lock_);
  return "the device is out of memory: " + last_refusal_;
}

// A failure ends every wait, but not the work of the GPU's other queues, which may use the block.
void Device::free_memory(backend::DeviceAddress address, backend::MemoryKind /*kind*/) {
  if (health() != Health::kSound) return;
  const Status status = free_block(address);
  if (status.ok()) return;
  base::warn("device %d keeps the block at %#lx: %s", number(), address, status.reason());
}

Status Device::pin(uintptr_t address, size_t bytes, backend::DeviceAddress& on_device) {
  return lock_pages(address, bytes, on_device);
}

void Device::unpin(uintptr_t address) { unlock_pages(address); }

bool Device::is_pinned(uintptr_t address, size_t bytes) {
  return is_locked_in_place(address, bytes) || is_mapped_for(gpu_, address, bytes);
}

Status Device::make_stream(gpu::Stream::Use use, std::unique_ptr<gpu::Stream>& stream) {
  Ring* ring = nullptr;
  Status status = use == gpu::Stream::Use::kForeign ? Ring::make(gpu_, faults_, commands_, ring)
                                                    : next_ring(ring);
  if (status.ok()) stream = std::make_unique<Stream>(machine_, gpu_, commands_, *ring, use);
  return status;
}

Status Device::next_ring(Ring*& ring) {
  const std::scoped_lock guard(rings_lock_);
  Ring*& next = rings_[streams_ % kMostRings];
  if (next == nullptr) {
    if (Status status = Ring::make(gpu_, faults_, commands_, next); !status.ok()) return status;
  }
  ++streams_;
  ring = next;
  return {};
}

Status Device::make_event(gpu::Event::Kind kind, std::unique_ptr<gpu::Event>& event) {
  event = std::make_unique<Event>(machine_, gpu_, commands_, kind);
  return {};
}

backend::NativeHandles Device::native_handles() {
  return {.device = static_cast<intptr_t>(gpu_.agent.handle)};
}

}  // namespace gantry::hsa
