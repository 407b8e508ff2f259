// What a backend implements: its devices, and the modules loaded on them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "abi/device_runtime.h"
#include "backends/queue.h"
#include "base/status.h"
#include "base/topology.h"

namespace gantry::backend {

/// Device code as the compiler embedded it. It may be damaged, and is only 8-byte aligned.
using Image = std::span<const std::byte>;

using abi::device::IndirectFunction;

/// What an image's code may ask about.
struct Surroundings {
  int device_count;
  std::span<const IndirectFunction> indirect_functions;
};

/// An image that is loaded on one device. Destroying it unloads the image.
class Module {
 public:
  virtual ~Module() = default;

  /// Null or zero if the image has no such symbol.
  virtual Kernel find_kernel(const char* name) = 0;
  virtual DeviceAddress find_variable(const char* name) = 0;

  /// Comes after its symbols have been found and before any launch. Runs its constructors, unless
  /// loading has.
  virtual base::Status start(const Surroundings& /*surroundings*/) { return {}; }
};

enum class MemoryKind : uint8_t {
  kDevice,
  kHost,   ///< Pinned.
  kShared  ///< Both sides may use it.
};

/// Whether the thread that fills a queue will wait for it or go on.
enum class QueueMode : uint8_t { kBlocking, kDeferred };

/// What an interop object tells a program about a device.
struct Identity {
  const char* vendor_name;
  int vendor_id;  ///< As registered with the OpenMP ARB.
  const char* runtime_name;
  int runtime_id;  ///< An omp_interop_fr_t, or 0 if none fits.
  std::string unique_id;
  std::string description;
};

/// What an interop object gives a program for its own calls to the driver. Any may be absent.
struct NativeHandles {
  std::optional<intptr_t> platform;
  std::optional<intptr_t> device;   ///< A CUdevice, or the handle of an hsa_agent_t.
  std::optional<intptr_t> context;  ///< A CUcontext.
};

/// A stream of the driver's that the program fills itself. Any thread may call it.
class ForeignStream {
 public:
  /// A CUstream, say.
  virtual void* native() = 0;

  /// The end of the work so far, for the device's queues to follow.
  virtual SyncPoint mark() = 0;

 protected:
  ~ForeignStream() = default;
};

/// Every function may be called from several threads at once. A device lives for ever.
class Device {
 public:
  virtual const Identity& identity() = 0;

  /// Its multiprocessors, compute units or cores. Only after a load() that succeeded.
  virtual int processor_count() { return base::processor_count(); }

  /// Whether kernels can use any host address.
  virtual bool reaches_host_memory() = 0;

  /// Kernels are about to be given host addresses: any at all, or those of one range. A real device
  /// that reaches the host's memory needs no telling, but the simulator refuses them otherwise.
  virtual void share_host_memory() {}
  virtual void share_host_range(uintptr_t /*address*/, size_t /*bytes*/) {}

  /// Whether its memory is the host's, as an APU's is, so that mapping had better copy nothing.
  virtual bool prefers_zero_copy() { return false; }

  /// `image` has passed its backend's check.
  virtual base::Status load(Image image, std::unique_ptr<Module>& module) = 0;

  /// Zero if the memory is not to be had. `alignment` is a power of two.
  virtual DeviceAddress allocate(size_t bytes, size_t alignment, MemoryKind kind) = 0;
  virtual void free(DeviceAddress address, MemoryKind kind) = 0;

  /// Pins host memory that the program has allocated, so that copies need no staging and kernels
  /// may use it. It holds for every device of the backend. The range is whole pages, and overlaps
  /// none that is still registered. Kernels find it at `on_device`, which may be another address.
  virtual base::Status register_host_memory(uintptr_t address, size_t /*bytes*/,
                                            DeviceAddress& on_device) {
    on_device = address;
    return {};
  }
  virtual void unregister_host_memory(uintptr_t /*address*/, size_t /*bytes*/) {}

  /// For a message, after allocate() has given zero.
  virtual std::string why_no_memory() { return "the device is out of memory"; }

  /// Lends an idle queue.
  virtual Queue& borrow_queue(QueueMode mode) = 0;
  virtual void return_queue(Queue& queue) = 0;

  /// Whether its queues can copy from the memory of `peer`, another device of the same backend.
  virtual bool reaches(Device& /*peer*/) { return true; }

  /// For interop objects. A device without a driver has no handles, and is asked for no stream.
  virtual base::Status find_native_handles(NativeHandles& /*handles*/) { return {}; }
  virtual base::Status borrow_foreign_stream(ForeignStream*& /*stream*/) {
    return base::Status::error("it has no streams");
  }
  virtual void return_foreign_stream(ForeignStream& /*stream*/) {}

 protected:
  ~Device() = default;
};

/// What the rest of the runtime does for backends.
class HostServices {
 public:
  /// A backend's own thread calls this before it resumes any Continuation.
  virtual void adopt_this_thread() = 0;

  /// Makes `exit` complete deferred work before it runs the handlers that are registered so far.
  virtual void finish_work_at_exit() = 0;

  /// Calls `launch.kernel` as the initial thread of a new contention group on `device_number`.
  virtual void run_kernel(int device_number, const Launch& launch) = 0;

 protected:
  ~HostServices() = default;
};

/// One kind of device.
class Backend {
 public:
  /// Whether `image` claims to be for this kind of device. Like check(), it starts no driver.
  virtual bool recognises(Image image) = 0;

  /// Whether a recognised image is sound, as far as can be told without loading it.
  virtual base::Status check(Image image) = 0;

  /// How many devices it offers when GANTRY_DEVICES asks for `wanted`, or for no count (-1).
  virtual int device_count(int wanted) = 0;

  /// How well a checked image suits one of the counted devices: more is better, and 0 is not at
  /// all.
  virtual int fit(int /*index*/, Image /*image*/) { return 1; }

  /// As Device::reaches_host_memory, for one of the counted devices.
  virtual bool reaches_host_memory(int /*index*/) { return true; }

  /// What the machine has or lacks, to follow "but": "the NVIDIA driver is not installed", say.
  virtual std::string inventory() { return "no such device was asked for"; }

  /// Cheap: a device starts when it is first used. Programs know it by `device_number`.
  virtual Device& open(int index, int device_number) = 0;

  /// Around fork: first let running work reach a point where the child can carry on from, and only
  /// then take the locks, since that work may need locks that others are about to take.
  virtual void pause_for_fork() = 0;
  virtual void lock_for_fork() = 0;
  virtual void resume_after_fork(bool in_child) = 0;

 protected:
  ~Backend() = default;
};

}  // namespace gantry::backend
