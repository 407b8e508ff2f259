#include "backends/gpu/lane.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "backends/gpu/stream_device.h"

namespace gantry::gpu {

Lane::Point Lane::record(base::Nanoseconds* time) {
  std::unique_lock using_stream(stream_lock_);
  const Point point = ++recorded_;
  Post* post = nullptr;
  base::Status status =
      take_spare(time != nullptr ? Marker::Kind::kTimed : Marker::Kind::kPlain, post);
  if (status.ok()) status = stream_->record(*post->marker);
  if (!status.ok()) {
    using_stream.unlock();
    fail(status);
    return point;
  }
  post->point = point;
  post->time = time;
  open_end_ = point;
  const std::scoped_lock guard(lock_);
  ahead_.push_back(post);
  return point;
}

backend::Milestone Lane::mark() {
  if (device_.has_lost_driver()) return {};  // The queue that follows it will say so.
  poll();                                    // Nobody else frees this lane's markers.
  return {.line = this, .point = record()};
}

base::Status Lane::take_spare(Marker::Kind kind, Post*& post) {
  {
    const std::scoped_lock guard(lock_);
    const auto found = std::ranges::find_if(
        spare_, [&](const Post* spare) { return spare->kind == kind && spare->users == 0; });
    if (found != spare_.end()) {
      post = std::exchange(*found, spare_.back());
      spare_.pop_back();
      return {};
    }
  }
  post = &posts_.emplace_back();
  post->kind = kind;
  return device_.make_marker(kind, post->marker);
}

// Null if the point is passed or never will be. The caller takes itself off the users.
Lane::Post* Lane::use(Point point) {
  const std::scoped_lock guard(lock_);
  const auto found = std::ranges::lower_bound(ahead_, point, {}, &Post::point);
  if (has_failed() || found == ahead_.end() || (*found)->point != point) return nullptr;
  ++(*found)->users;
  return *found;
}

base::Status Lane::follow(Lane& other, Point point) {
  Post* post = other.use(point);
  if (post == nullptr) {
    if (other.has_passed(point)) return {};
    return base::Status::error(other.failure());
  }
  const std::scoped_lock using_stream(stream_lock_);
  base::Status status = stream_->wait_for(*post->marker);
  const std::scoped_lock guard(lock_);
  loans_.push_back({.post = post, .until = recorded_ + 1});
  return status;
}

void Lane::poll() {
  while (Post* post = use(passed_.load() + 1)) {
    const Point point = post->point;
    bool is_reached = false;
    const base::Status status = post->marker->query(is_reached);
    --post->users;
    if (!status.ok()) return fail(status);
    if (!is_reached) return;
    pass(point);
  }
}

void Lane::wait(Point point) {
  Post* post = use(point);
  if (post == nullptr) return;
  const base::Status status = post->marker->wait();
  --post->users;
  if (!status.ok()) return fail(status);
  pass(point);
}

void Lane::synchronize() {
  std::unique_lock using_stream(stream_lock_);
  const Point point = recorded_;
  const base::Status status = stream_->synchronize();
  using_stream.unlock();
  if (!status.ok()) return fail(status);
  pass(point);
}

void Lane::pass(Point point) {
  if (has_passed(point)) return;
  std::unique_lock guard(lock_);
  // After a failure the batches are over, and their times may be gone.
  if (has_passed(point) || has_failed()) return;
  const auto end = std::ranges::upper_bound(ahead_, point, {}, &Post::point);
  for (const Post* post : std::span(ahead_.begin(), end)) {
    if (post->time == nullptr) continue;
    if (const base::Status status = post->marker->read_time(*post->time); !status.ok()) {
      guard.unlock();
      return fail(status);
    }
  }
  spare_.insert(spare_.end(), ahead_.begin(), end);
  ahead_.erase(ahead_.begin(), end);
  std::erase_if(loans_, [&](const Loan& loan) {
    if (loan.until <= point) --loan.post->users;
    return loan.until <= point;
  });
  passed_ = point;
}

// Once a batch has failed its memory may be freed, so whatever can still run must end first.
void Lane::fail(const base::Status& status) {
  const std::scoped_lock using_stream(stream_lock_);
  if (has_failed()) return;
  if (device_.health() == StreamDevice::Health::kSound) std::ignore = stream_->synchronize();
  const std::scoped_lock guard(lock_);
  failure_ = status.reason();
  has_failed_ = true;
}

}  // namespace gantry::gpu
