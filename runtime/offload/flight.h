// The constructs that devices are working on, for debuggers.
#pragma once

#include "abi/location.h"
#include "base/lock.h"

namespace gantry::offload {

/// A blocking construct is found through its thread's base::Waiting, and a deferred one in a list.
struct Flight {
  static inline constinit base::Lock lock;
  static inline constinit Flight* first_deferred = nullptr;

  const abi::Location* where = nullptr;
  int device = 0;
  Flight* next = nullptr;
  Flight** link = nullptr;  ///< What points to it.

  void list() {
    const std::scoped_lock guard(lock);
    next = first_deferred;
    if (next != nullptr) next->link = &next;
    link = &first_deferred;
    first_deferred = this;
  }

  void unlist() const {
    const std::scoped_lock guard(lock);
    *link = next;
    if (next != nullptr) next->link = link;
  }
};

}  // namespace gantry::offload
