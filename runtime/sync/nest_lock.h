// The lock behind omp_nest_lock_t.
#pragma once

#include <cstdint>

#include "base/lock.h"

namespace gantry::sync {

/// Eight bytes, as in Clang's and gfortran's programs, and free when zero.
class NestLock {
 public:
  using Owner = base::Lock::Tag;

  bool is_held_by(Owner owner) const { return lock_.holder() == owner; }
  bool is_free() const { return lock_.holder() == 0; }

  /// Returns the new depth, like unlock().
  uint32_t lock(Owner owner) {
    if (!is_held_by(owner)) lock_.lock(owner);
    return ++depth_;
  }

  /// The new depth, or 0 if another owner holds the lock.
  uint32_t try_lock(Owner owner) {
    if (!is_held_by(owner) && !lock_.try_lock(owner)) return 0;
    return ++depth_;
  }

  uint32_t unlock() {
    const uint32_t depth = --depth_;
    if (depth == 0) lock_.unlock();
    return depth;
  }

 private:
  base::Lock lock_;
  uint32_t depth_ = 0;  ///< Only the owner touches it.
};
static_assert(sizeof(NestLock) == 8);

}  // namespace gantry::sync
