// Device, pinned and managed memory, at any alignment.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "backends/cuda/context.h"
#include "backends/device.h"
#include "base/lock.h"

namespace gantry::cuda {

/// The functions are those of gpu::StreamDevice.
class Memory {
 public:
  explicit Memory(Context& context) : context_(context) {}

  backend::DeviceAddress allocate(size_t bytes, size_t alignment, backend::MemoryKind kind);
  void free(backend::DeviceAddress address, backend::MemoryKind kind);
  base::Status pin(uintptr_t address, size_t bytes, backend::DeviceAddress& on_device);
  void unpin(uintptr_t address);
  bool is_pinned(uintptr_t address, size_t bytes);

  /// The last refusal, in the driver's words.
  std::string why_none();

 private:
  backend::DeviceAddress take(size_t bytes, backend::MemoryKind kind);
  void give_back(backend::DeviceAddress block, backend::MemoryKind kind);

  Context& context_;
  base::Lock lock_;
  std::string last_refusal_;
  /// The driver's block, for each address that lies inside one for the sake of its alignment.
  std::map<backend::DeviceAddress, backend::DeviceAddress> padded_;
};

}  // namespace gantry::cuda
