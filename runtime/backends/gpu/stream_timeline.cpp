#include "backends/gpu/stream_timeline.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "backends/gpu/stream_device.h"

namespace gantry::gpu {

uint64_t StreamTimeline::record(base::Nanoseconds* time) {
  std::unique_lock using_stream(stream_lock_);
  const uint64_t position = ++recorded_;
  PooledEvent* pooled = nullptr;
  base::Status status =
      take_spare(time != nullptr ? Event::Kind::kTimed : Event::Kind::kPlain, pooled);
  if (status.ok()) status = stream_->record(*pooled->event);
  if (!status.ok()) {
    using_stream.unlock();
    fail(status);
    return position;
  }
  pooled->position = position;
  pooled->time = time;
  open_end_ = position;
  const std::scoped_lock guard(lock_);
  ahead_.push_back(pooled);
  return position;
}

backend::SyncPoint StreamTimeline::mark() {
  if (device_.has_lost_driver()) return {};  // The queue that follows it will say so.
  poll();                                    // Nobody else frees this stream's events.
  return {.timeline = this, .position = record()};
}

base::Status StreamTimeline::take_spare(Event::Kind kind, PooledEvent*& pooled) {
  {
    const std::scoped_lock guard(lock_);
    const auto found = std::ranges::find_if(
        spare_, [&](const PooledEvent* spare) { return spare->kind == kind && spare->users == 0; });
    if (found != spare_.end()) {
      pooled = std::exchange(*found, spare_.back());
      spare_.pop_back();
      return {};
    }
  }
  pooled = &events_.emplace_back();
  pooled->kind = kind;
  return device_.make_event(kind, pooled->event);
}

// Null if the position is reached or never will be. The caller takes itself off the users.
StreamTimeline::PooledEvent* StreamTimeline::use(uint64_t position) {
  const std::scoped_lock guard(lock_);
  const auto found = std::ranges::lower_bound(ahead_, position, {}, &PooledEvent::position);
  if (has_failed() || found == ahead_.end() || (*found)->position != position) return nullptr;
  ++(*found)->users;
  return *found;
}

base::Status StreamTimeline::follow(StreamTimeline& other, uint64_t position) {
  PooledEvent* pooled = other.use(position);
  if (pooled == nullptr) {
    if (other.has_reached(position)) return {};
    return base::Status::error(other.failure());
  }
  const std::scoped_lock using_stream(stream_lock_);
  base::Status status = stream_->wait_for(*pooled->event);
  const std::scoped_lock guard(lock_);
  loans_.push_back({.pooled = pooled, .until = recorded_ + 1});
  return status;
}

void StreamTimeline::poll() {
  while (PooledEvent* pooled = use(reached_.load() + 1)) {
    const uint64_t position = pooled->position;
    bool is_reached = false;
    const base::Status status = pooled->event->query(is_reached);
    --pooled->users;
    if (!status.ok()) return fail(status);
    if (!is_reached) return;
    advance_to(position);
  }
}

void StreamTimeline::wait_for(uint64_t position) {
  PooledEvent* pooled = use(position);
  if (pooled == nullptr) return;
  const base::Status status = pooled->event->wait();
  --pooled->users;
  if (!status.ok()) return fail(status);
  advance_to(position);
}

void StreamTimeline::synchronize() {
  std::unique_lock using_stream(stream_lock_);
  const uint64_t position = recorded_;
  const base::Status status = stream_->synchronize();
  using_stream.unlock();
  if (!status.ok()) return fail(status);
  advance_to(position);
}

void StreamTimeline::advance_to(uint64_t position) {
  if (has_reached(position)) return;
  std::unique_lock guard(lock_);
  // After a failure the batches are over, and their times may be gone.
  if (has_reached(position) || has_failed()) return;
  const auto end = std::ranges::upper_bound(ahead_, position, {}, &PooledEvent::position);
  for (const PooledEvent* pooled : std::span(ahead_.begin(), end)) {
    if (pooled->time == nullptr) continue;
    if (const base::Status status = pooled->event->read_time(*pooled->time); !status.ok()) {
      guard.unlock();
      return fail(status);
    }
  }
  spare_.insert(spare_.end(), ahead_.begin(), end);
  ahead_.erase(ahead_.begin(), end);
  std::erase_if(loans_, [&](const Loan& loan) {
    if (loan.until <= position) --loan.pooled->users;
    return loan.until <= position;
  });
  reached_ = position;
}

// Once a batch has failed its memory may be freed, so whatever can still run must end first.
void StreamTimeline::fail(const base::Status& status) {
  const std::scoped_lock using_stream(stream_lock_);
  if (has_failed()) return;
  if (device_.health() == StreamDevice::Health::kSound) std::ignore = stream_->synchronize();
  const std::scoped_lock guard(lock_);
  failure_ = status.reason();
  has_failed_ = true;
}

}  // namespace gantry::gpu
