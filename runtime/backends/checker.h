// What the runtime tells the checker, a library that `gantry check` preloads. In any other run each
// of these costs one predictable branch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/location.h"
#include "abi/offload.h"
#include "abi/tasks.h"
#include "backends/queue.h"

namespace gantry::backend {

/// Any thread may call any function. Memory is named by an address that Device::allocate gave, or
/// one inside it. Copies and fills are noted as they are queued.
class Checker {
 public:
  /// Stands for one construct from its beginning to its end.
  using ConstructId = const void*;

  /// Stands for a task of the host while it lives.
  using TaskId = const void*;

  struct Construct {
    enum class Kind : uint8_t { kKernel, kEnterData, kExitData, kUpdate };

    ConstructId id;
    Kind kind;
    const abi::Location* where;
    abi::MapArrays arrays;
    bool shares_host_memory;
    TaskId task;           ///< In which it is met: for a deferred one, its own target task.
    TaskId deferred_by;    ///< The parent of that target task; null if it is not deferred.
    bool has_dependences;  ///< note_dependences() has been told of `task`.
  };

  struct Mapping {
    uintptr_t host;
    size_t bytes;
    uintptr_t base;  ///< Of the array or struct that it is part of.
    DeviceAddress device;
    const char* name;  ///< A map name.
    bool is_private;
  };

  virtual void note_program(const char* file, const abi::Binary& binary) = 0;

  /// A device is there, but regions are about to run on the host.
  virtual void note_fallback(const char* reason) = 0;

  virtual void note_variable(const abi::Symbol& symbol, DeviceAddress address) = 0;

  virtual void begin_construct(const Construct& construct) = 0;
  virtual void end_construct(ConstructId id) = 0;
  virtual void note_mapping(ConstructId id, const Mapping& mapping) = 0;
  virtual void note_unmapping(ConstructId id, DeviceAddress address) = 0;

  /// `id` is null for a routine such as omp_target_memcpy.
  virtual void note_copies(ConstructId id, std::span<const Copy> copies) = 0;
  virtual void note_fill(DeviceAddress address, size_t bytes) = 0;

  /// For omp_target_alloc and its kin. `caller` is a return address in the program.
  virtual void note_allocation(DeviceAddress address, size_t bytes, const void* caller) = 0;
  virtual void note_free(DeviceAddress address, const void* caller) = 0;

  /// `parent` starts `child`, or if that is null waits for the children that these name.
  virtual void note_dependences(TaskId parent, TaskId child,
                                std::span<const abi::Dependence> dependences) = 0;

  /// `parent` has waited for its children; if it is null, some task has for all its descendants.
  virtual void note_wait(TaskId parent) = 0;

  /// The program has been told that kernels may use these bytes of the host as they are.
  virtual void note_accessible(uintptr_t host, size_t bytes) = 0;

 protected:
  ~Checker() = default;
};

/// Only the checker defines it.
[[gnu::weak, gnu::visibility("default")]] Checker& gantry_checker();

/// Whether gantry_checker() may be called.
inline bool is_checking() { return __builtin_expect(&gantry_checker != nullptr, 0); }

}  // namespace gantry::backend
