// CUDA events, and the times at which they are reached.
#pragma once

#include "backends/cuda/context.h"
#include "backends/gpu/stream.h"
#include "base/lock.h"
#include "base/os.h"

namespace gantry::cuda {

/// The driver gives only the time between two events. This keeps one whose time on the host's clock
/// is known, and renews it often: the clocks drift apart, and the difference comes as a float.
class Clock {
 public:
  explicit Clock(Context& context) : context_(context) {}

  /// `event` is timed, and has been reached.
  base::Status read(api::Event event, base::Nanoseconds& time);

 private:
  base::Status renew_anchor();

  Context& context_;
  base::Lock lock_;
  api::Stream stream_ = nullptr;
  api::Event anchor_ = nullptr;
  base::Nanoseconds anchor_time_ = 0;  ///< Zero while there is none.
};

/// It lives for ever.
class Event final : public gpu::Event {
 public:
  Event(Context& context, Clock& clock) : context_(context), clock_(clock) {}

  /// Comes first.
  base::Status create(Kind kind);
  api::Event handle() const { return handle_; }

  base::Status query(bool& is_reached) override;
  base::Status wait() override { return context_.call(&Driver::cuEventSynchronize, handle_); }
  base::Status read_time(base::Nanoseconds& time) override { return clock_.read(handle_, time); }

 private:
  Context& context_;
  Clock& clock_;
  api::Event handle_ = nullptr;
};

}  // namespace gantry::cuda
