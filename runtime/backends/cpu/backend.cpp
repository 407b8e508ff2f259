#include "backends/cpu/backend.h"

#include <cstdlib>
#include <cstring>

#include "backends/cpu/elf_check.h"
#include "backends/hosted/module.h"
#include "backends/hosted/queue.h"
#include "base/diagnostics.h"
#include "base/os.h"
#include "base/settings.h"

namespace gantry::cpu {
namespace {

constexpr int kDefaultDeviceCount = 4;

/// Runs each command at once on the calling thread. It has no state, so all threads share it.
class ImmediateQueue final : public backend::Queue, public hosted::Processor {
 public:
  ImmediateQueue(backend::HostServices& host, int device_number)
      : host_(host), device_number_(device_number) {}

  void copy(std::span<const backend::Copy> copies) override {
    for (const backend::Copy& copy : copies) backend::copy_on_host(copy);
  }
  void fill(backend::DeviceAddress address, uint8_t value, size_t bytes) override {
    std::memset(reinterpret_cast<void*>(address), value, bytes);
  }
  void launch(const backend::Launch& launch) override { host_.run_kernel(device_number_, launch); }
  void stamp(base::Nanoseconds& time) override { time = base::now(); }
  backend::SyncPoint mark() override { return {}; }
  base::Status finish() override { return {}; }
  void then(backend::Continuation& next) override { next.resume({}); }

  base::Status execute(const backend::Launch& kernel) override {
    launch(kernel);
    return {};
  }

 private:
  bool has_reached(uint64_t /*position*/) override { return true; }
  void wait_for(uint64_t /*position*/) override {}

  backend::HostServices& host_;
  int device_number_;
};

class Device final : public backend::Device {
 public:
  Device(backend::HostServices& host, hosted::Runners& runners, int index, int device_number)
      : immediate_(host, device_number),
        deferred_(immediate_, runners),
        identity_{.vendor_name = "unknown",
                  .vendor_id = 0,
                  .runtime_name = "cpu",
                  .runtime_id = 0,
                  .unique_id = base::format("CPU-%d", index),
                  .description = base::format("the host's processors (%d threads), separate memory",
                                              base::settings().icvs.threads)} {}

  const backend::Identity& identity() override { return identity_; }
  bool reaches_host_memory() override { return true; }

  base::Status load(backend::Image image, std::unique_ptr<backend::Module>& module) override {
    return hosted::load_module(image, module);
  }

  backend::DeviceAddress allocate(size_t bytes, size_t alignment,
                                  backend::MemoryKind /*kind*/) override {
    return reinterpret_cast<backend::DeviceAddress>(base::allocate_aligned(bytes, alignment));
  }

  void free(backend::DeviceAddress address, backend::MemoryKind /*kind*/) override {
    std::free(reinterpret_cast<void*>(address));
  }

  backend::Queue& borrow_queue(backend::QueueMode mode) override {
    return mode == backend::QueueMode::kBlocking ? immediate_ : deferred_.borrow(mode);
  }

  void return_queue(backend::Queue& queue) override {
    if (&queue != &immediate_) deferred_.give_back(queue);
  }

 private:
  ImmediateQueue immediate_;
  hosted::QueuePool deferred_;
  backend::Identity identity_;
};

}  // namespace

bool Backend::recognises(backend::Image image) { return is_native_elf(image); }

base::Status Backend::check(backend::Image image) { return check_shared_object(image); }

int Backend::device_count(int wanted) { return wanted < 0 ? kDefaultDeviceCount : wanted; }

backend::Device& Backend::open(int index, int device_number) {
  return *new Device(host_, runners_, index, device_number);
}

void Backend::resume_after_fork(bool in_child) {
  runners_.resume_after_fork(in_child);
  runners_.lock().unlock();
}

}  // namespace gantry::cpu
