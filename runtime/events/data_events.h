// What happens to a program's data, byte for byte, and how tasks order it. The checker listens,
// from a library that `gantry check` preloads. In any other run an event costs one predictable
// branch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/location.h"
#include "abi/offload.h"
#include "abi/tasks.h"
#include "backends/copy_command.h"

/// Any thread may raise any event. A device's memory is named by an address that its backend gave,
/// or one inside it. Copies and fills are raised as they are queued.
namespace gantry::events::data {

/// Stands for one construct from its beginning to its end.
using ConstructId = const void*;

/// Stands for a task of the host while it lives.
using TaskId = const void*;

/// An executable or a library has registered its device code.
struct Program {
  const char* file;
  const abi::Binary& binary;
  TaskId (*running_task)();  ///< The calling thread's, or null.
};

/// A device is there, but regions are about to run on the host.
struct Fallback {
  const char* reason;
};

/// A device has loaded its copy of a declare target variable.
struct Variable {
  const abi::Symbol& symbol;
  uintptr_t address;
};

struct Construct {
  enum class Kind : uint8_t { kKernel, kEnterData, kExitData, kUpdate };

  ConstructId id;
  Kind kind;
  const abi::Location* where;
  abi::MapArrays arrays;
  bool shares_host_memory;
  TaskId task;           ///< In which it is met: for a deferred one, its own target task.
  TaskId deferred_by;    ///< The parent of that target task; null if it is not deferred.
  bool has_dependences;  ///< `task` has been the child in a Dependences event.
};

struct ConstructEnd {
  ConstructId id;
};

struct Mapping {
  ConstructId construct;
  uintptr_t host;
  size_t bytes;
  uintptr_t base;  ///< Of the array or struct that it is part of.
  uintptr_t device;
  const char* name;  ///< A map name.
  bool is_private;
};

struct Unmapping {
  ConstructId construct;
  uintptr_t address;
};

struct Copies {
  ConstructId construct;  ///< Null for a routine such as omp_target_memcpy.
  std::span<const backend::Copy> copies;
};

struct Fill {
  uintptr_t address;
  size_t bytes;
};

/// By omp_target_alloc and its kin.
struct Allocation {
  uintptr_t address;
  size_t bytes;
  const void* caller;  ///< A return address in the program.
};

struct Free {
  uintptr_t address;
  const void* caller;
};

/// `parent` starts `child`, or if that is null waits for the children that these name.
struct Dependences {
  TaskId parent;
  TaskId child;
  std::span<const abi::Dependence> dependences;
};

/// `parent` has waited for its children; if it is null, some task has for all its descendants.
struct Wait {
  TaskId parent;
};

/// The program has been told that kernels may use these bytes of the host as they are.
struct Accessible {
  uintptr_t host;
  size_t bytes;
};

/// The program has been given a device address, with which libraries may do what they like.
struct Exposure {
  uintptr_t address;
};

/// A task now waits for an event, or no longer does.
struct Detachment {
  TaskId task;
  bool is_fulfilled;
};

class Listener {
 public:
  virtual void on(const Program& event) = 0;
  virtual void on(const Fallback& event) = 0;
  virtual void on(const Variable& event) = 0;
  virtual void on(const Construct& event) = 0;
  virtual void on(const ConstructEnd& event) = 0;
  virtual void on(const Mapping& event) = 0;
  virtual void on(const Unmapping& event) = 0;
  virtual void on(const Copies& event) = 0;
  virtual void on(const Fill& event) = 0;
  virtual void on(const Allocation& event) = 0;
  virtual void on(const Free& event) = 0;
  virtual void on(const Dependences& event) = 0;
  virtual void on(const Wait& event) = 0;
  virtual void on(const Accessible& event) = 0;
  virtual void on(const Exposure& event) = 0;
  virtual void on(const Detachment& event) = 0;

 protected:
  ~Listener() = default;
};

/// Only the checker defines it. So it is there before any library's constructor raises an event.
[[gnu::weak, gnu::visibility("default")]] Listener& gantry_data_listener();

[[gnu::always_inline]] inline bool are_heard() {
  return __builtin_expect(static_cast<long>(&gantry_data_listener != nullptr), 0) != 0;
}

template <class Event>
[[gnu::always_inline]] inline void raise(const Event& event) {
  if (are_heard()) gantry_data_listener().on(event);
}

}  // namespace gantry::events::data
