// What every GPU, real or simulated, has in common.
#pragma once

#include <memory>
#include <vector>

#include "backends/device.h"
#include "backends/gpu/code.h"
#include "backends/gpu/console.h"
#include "backends/gpu/geometry.h"
#include "base/function_ref.h"
#include "base/lock.h"
#include "base/settings.h"

namespace gantry::gpu {

/// Where the teams of one launch leave their partial results. See abi/device_runtime.h.
struct Scratch {
  backend::DeviceAddress middle = 0;
  size_t slot_bytes = 0;
  size_t counters = 0;  ///< 0 if the launch environment of LLVM's runtime follows the slots.

  bool suits_llvm(size_t bytes) const { return counters == 0 && slot_bytes >= bytes; }
};

/// A backend derives from it, and adds memory, queues and the three functions at the end. Its
/// queues pass each launch through a Launcher. Kernels must be able to use MemoryKind::kHost at the
/// address that the host uses, and must see the host's writes to it while they run.
class Device : public backend::Device {
 public:
  Device(backend::HostServices& host, int number);

  base::Status load(backend::Image image, std::unique_ptr<backend::Module>& module) final;
  int processor_count() final { return static_cast<int>(limits().processors); }

  backend::HostServices& host() const { return host_; }
  int number() const { return number_; }

  /// Null until an image with Gantry's device runtime has started.
  Console* console() const { return console_.load(); }

  /// Everything that does not depend on the image. The first call makes the heap and the console.
  base::Status describe(abi::device::State& state);

  Preferences preferences() const;

  /// Lends a scratch area that is large enough. It allocates only if no idle one is.
  base::Status borrow_scratch(uint32_t teams, size_t bytes_per_team, Scratch& scratch);
  base::Status borrow_llvm_scratch(size_t bytes, Scratch& scratch);
  void return_scratch(const Scratch& scratch);

  /// These wait, on a blocking queue of their own.
  base::Status write(backend::DeviceAddress to, const void* from, size_t bytes);
  base::Status read(void* to, backend::DeviceAddress from, size_t bytes);
  base::Status zero(backend::DeviceAddress address, size_t bytes);

  /// For a backend whose devices outlive a fork.
  base::Lock& lock() { return lock_; }

  /// Valid once load_code() has succeeded.
  virtual const Limits& limits() = 0;

  /// Starts the device if need be, compiles `image` if it is IR, and loads it.
  virtual base::Status load_code(backend::Image image, std::unique_ptr<Code>& code) = 0;

  /// Whether the device can still run a module's destructors: not after a fault, say.
  virtual bool is_alive() { return true; }

 protected:
  ~Device() = default;  // NOLINT(bugprone-derived-method-shadowing-base-method): the names agree.

 private:
  base::Status make_services();
  bool take_idle_scratch(base::FunctionRef<bool(const Scratch&)> suits, Scratch& scratch);

  backend::HostServices& host_;
  int number_;
  base::Settings settings_;
  base::Lock lock_;  ///< Never held while the driver is called.
  backend::DeviceAddress heap_ = 0;
  std::atomic<Console*> console_ = nullptr;
  std::vector<Scratch> idle_scratch_;
};

}  // namespace gantry::gpu
