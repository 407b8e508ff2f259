#include "backends/mpi/device.h"

#include <cstdlib>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/diagnostics.h"

namespace gantry::mpi {
namespace {

constexpr int kClockSamples = 16;

class Module final : public backend::Module {
 public:
  Module(Device& device, Handle handle)
      : cluster_(device.cluster()), recipient_(device.recipient()), handle_(handle) {}

  ~Module() override {
    const base::Status status = cluster_.ask(recipient_, command::Unload{handle_});
    if (status.ok() || cluster_.link.is_cut()) return;
    base::fail("device %d failed in a destructor: %s", recipient_.number, status.reason());
  }

  backend::Kernel find_kernel(const char* name) override {
    return reinterpret_cast<backend::Kernel>(find(command::FindKernel{handle_}, name));
  }

  backend::DeviceAddress find_variable(const char* name) override {
    return find(command::FindVariable{handle_}, name);
  }

  base::Status start(const backend::Surroundings& surroundings) override {
    const command::Start start{.module = handle_, .device_count = surroundings.device_count};
    return cluster_.ask<command::Start, void>(recipient_, start, nullptr,
                                              std::as_bytes(surroundings.indirect_functions));
  }

 private:
  template <class Command>
  uint64_t find(const Command& command, std::string_view name) {
    uint64_t found = 0;
    const base::Status status =
        cluster_.ask(recipient_, command, &found, std::as_bytes(std::span(name)));
    if (!status.ok()) base::fail("device %d failed: %s", recipient_.number, status.reason());
    return found;
  }

  Cluster& cluster_;
  Recipient recipient_;
  Handle handle_;
};

}  // namespace

Device::Device(Cluster& cluster, const RemoteDevice& remote, int number)
    : cluster_(cluster),
      recipient_{.rank = remote.rank, .offer = remote.offer, .number = number},
      vendor_name_(remote.details.vendor_name.string()),
      identity_{.vendor_name = vendor_name_.c_str(),
                .vendor_id = remote.details.vendor_id,
                .runtime_name = "mpi",
                .runtime_id = 0,
                .unique_id = base::format("RANK-%d-%s", remote.rank,
                                          remote.details.unique_id.string().c_str()),
                .description = cluster.link.describe(remote.rank) + ", " +
                               remote.details.backend.string() + ": " +
                               remote.details.description.string()} {}

base::Status Device::load(backend::Image image, std::unique_ptr<backend::Module>& module) {
  ImageKey key{};
  command::Load::Loaded loaded{};
  base::Status status = cluster_.provide(recipient_, image, key);
  if (status.ok()) status = cluster_.ask(recipient_, command::Load{key}, &loaded);
  if (!status.ok()) return status;
  processors_ = static_cast<int>(loaded.processors);
  module = std::make_unique<Module>(*this, loaded.module);
  return {};
}

backend::DeviceAddress Device::allocate(size_t bytes, size_t alignment, backend::MemoryKind kind) {
  if (kind != backend::MemoryKind::kDevice) {
    static constinit std::atomic<bool> has_warned = false;
    if (has_warned.exchange(true)) return 0;
    base::warn("device %d is on %s, so no memory can be allocated that the host reaches too",
               recipient_.number, cluster_.link.describe(recipient_.rank).c_str());
    return 0;
  }
  backend::DeviceAddress address = 0;
  const base::Status status =
      cluster_.ask(recipient_, command::Allocate{.bytes = bytes, .alignment = alignment}, &address);
  if (status.ok()) return address;
  const std::scoped_lock guard(cluster_.queues_lock);
  why_no_memory_ = status.reason();
  return 0;
}

void Device::free(backend::DeviceAddress address, backend::MemoryKind /*kind*/) {
  const base::Status status = cluster_.ask(recipient_, command::Free{address});
  if (status.ok() || cluster_.link.is_cut()) return;
  base::fail("device %d failed: %s", recipient_.number, status.reason());
}

std::string Device::why_no_memory() {
  const std::scoped_lock guard(cluster_.queues_lock);
  return why_no_memory_;
}

backend::Queue& Device::borrow_queue(backend::QueueMode mode) {
  const std::scoped_lock guard(cluster_.queues_lock);
  if (idle_.empty()) idle_.push_back(&queues_.emplace_back(*this));
  Queue& queue = *idle_.back();
  const uint64_t loan = ++loans_;
  queue.begin_loan(mode, idle_.size() == queues_.size() ? loan : 0);
  idle_.pop_back();
  return queue;
}

void Device::return_queue(backend::Queue& queue) {
  const std::scoped_lock guard(cluster_.queues_lock);
  idle_.push_back(static_cast<Queue*>(&queue));
}

void Device::align_clock() {
  if (is_clock_aligned_.load() || is_clock_aligned_.exchange(true)) return;
  for (int sample = 0; sample < kClockSamples; ++sample) {
    base::Nanoseconds time = 0;
    const base::Nanoseconds sent = base::now();
    // A failure comes again with the batch that wants the time.
    std::ignore = cluster_.ask(recipient_, command::Stamp{}, &time);
    clock_.translate(std::array{&time}, sent, base::now());
  }
}

}  // namespace gantry::mpi
