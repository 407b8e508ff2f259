// The object of an interop construct, and how the construct orders tasks with a foreign stream.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "abi/location.h"
#include "abi/tasks.h"
#include "events/events.h"
#include "offload/device.h"
#include "offload/foreign_work.h"

namespace gantry::offload {

class Interop {
 public:
  /// What a construct says about the task that it makes.
  struct Construct {
    enum class Action : uint8_t { kKeep, kDestroy } action;
    const abi::Location* where;
    std::span<const abi::Dependence> dependences;
    bool is_deferred;
    events::Caller caller;
  };

  Interop(Device& device, const abi::Location* where);

  Device& device() const { return device_; }
  const backend::NativeHandles& handles() const { return handles_; }
  bool has_driver() const { return handles_.device.has_value(); }

  /// Taken on first use, because Clang passes `init(target, targetsync)` as `init(target)`.
  backend::ForeignStream& stream();

  /// Carries out a construct whose object is `interop`, which may be null. If it returns work, the
  /// construct's target task is yet to be made, and must await that work.
  static std::optional<ForeignWork> order(Interop* interop, const Construct& construct);

 private:
  Device& device_;
  backend::NativeHandles handles_;
  std::atomic<backend::ForeignStream*> stream_ = nullptr;
};

}  // namespace gantry::offload
