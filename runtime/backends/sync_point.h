// "The work up to here", in the manner of Vulkan's timeline semaphores.
#pragma once

#include <cstdint>

namespace gantry::backend {

/// A counter that rises as ordered work completes, and never falls. It starts at zero and lives for
/// ever. Any thread may ask it, at any time.
class Timeline {
 public:
  virtual bool has_reached(uint64_t position) = 0;

  /// Returns when `position` is reached, or when a failure means that it never will be.
  virtual void wait_for(uint64_t position) = 0;

 protected:
  ~Timeline() = default;
};

/// A position on a timeline, which stands for all the work before it. It owns nothing, and stays
/// valid for ever.
struct SyncPoint {
  Timeline* timeline = nullptr;  ///< Null if the work is already done.
  uint64_t position = 0;

  bool is_reached() const { return timeline == nullptr || timeline->has_reached(position); }

  void wait() const {
    if (timeline != nullptr) timeline->wait_for(position);
  }
};

}  // namespace gantry::backend
