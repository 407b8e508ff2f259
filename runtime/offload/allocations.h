// The memory that programs allocate on a device themselves.
#pragma once

#include <cstddef>
#include <deque>
#include <unordered_map>

#include "backends/device.h"
#include "base/lock.h"
#include "offload/plan.h"

namespace gantry::offload {

/// Remembers each block, so that a wrong free is reported and does no harm.
class Allocations {
 public:
  Allocations(backend::Device& device, int number, DataEnvironment& data)
      : device_(device), number_(number), data_(data) {}

  /// Null if there is not that much memory.
  void* allocate(size_t bytes, backend::MemoryKind kind, events::Caller caller);
  void free(void* address, events::Caller caller);

  base::Lock& lock() { return lock_; }

 private:
  static constexpr size_t kRememberedFrees = 1024;

  struct Record {
    Block block;
    size_t bytes;
    backend::MemoryKind kind;
    const void* allocated_by;
    const void* freed_by;
  };

  [[noreturn]] void fail_to_free(backend::DeviceAddress address, const void* caller);

  backend::Device& device_;
  int number_;
  DataEnvironment& data_;
  base::Lock lock_;
  std::unordered_map<backend::DeviceAddress, Record> live_;
  std::deque<Record> freed_;  ///< Newest first.
};

}  // namespace gantry::offload
