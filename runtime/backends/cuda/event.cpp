#include "backends/cuda/event.h"

namespace gantry::cuda {
namespace {

constexpr base::Nanoseconds kAnchorLife = base::kSecond;

}  // namespace

base::Status Clock::read(api::Event event, base::Nanoseconds& time) {
  const std::scoped_lock guard(lock_);
  if (anchor_time_ == 0 || base::now() - anchor_time_ > kAnchorLife) {
    if (base::Status status = renew_anchor(); !status.ok()) return status;
  }
  float milliseconds = 0;  // Negative if the event came first.
  base::Status status = context_.call(&Driver::cuEventElapsedTime, &milliseconds, anchor_, event);
  time = anchor_time_ + static_cast<base::Nanoseconds>(double{milliseconds} * base::kMillisecond);
  return status;
}

// The wait spins, so it ends a microsecond or two after the GPU has reached the anchor.
base::Status Clock::renew_anchor() {
  base::Status status;
  if (stream_ == nullptr) {
    status = context_.call(&Driver::cuStreamCreate, &stream_, api::kStreamNonBlocking);
  }
  if (status.ok() && anchor_ == nullptr)
    status = context_.call(&Driver::cuEventCreate, &anchor_, 0);
  if (status.ok()) status = context_.call(&Driver::cuEventRecord, anchor_, stream_);
  if (status.ok()) status = context_.call(&Driver::cuEventSynchronize, anchor_);
  anchor_time_ = status.ok() ? base::now() : 0;
  return status;
}

base::Status Event::create(Kind kind) {
  return context_.call(&Driver::cuEventCreate, &handle_,
                       kind == Kind::kTimed ? 0 : api::kEventDisableTiming);
}

base::Status Event::query(bool& is_reached) {
  const api::Result result = context_.attempt(&Driver::cuEventQuery, handle_);
  is_reached = result == api::Result::kSuccess;
  if (result == api::Result::kNotReady) return {};
  return context_.driver().status_of(context_.driver().cuEventQuery.name, result);
}

}  // namespace gantry::cuda
