#include "backends/gpu/stream_queue.h"

#include <utility>

#include "backends/gpu/failure.h"
#include "backends/gpu/poll_pace.h"
#include "backends/gpu/queue_resources.h"
#include "base/diagnostics.h"

namespace gantry::gpu {

using Effort = Pipeline::Effort;

StreamQueue::StreamQueue(QueueResources& resources, backend::QueueMode mode)
    : resources_(resources), mode_(mode), pipeline_(resources, mode), launcher_(resources.device) {}

void StreamQueue::add(const Command& command) {
  const std::scoped_lock guard(lock_);
  commands_.push_back(command);
}

void StreamQueue::read_ahead(backend::DeviceAddress address, size_t bytes) {
  if (const auto fetch = read_ahead_.add(address, bytes, resources_.queues.sole_loan()))
    add(*fetch);
}

void StreamQueue::copy(std::span<const backend::Copy> copies) {
  if (!read_ahead_.serve(copies, [&] { return resources_.queues.sole_loan(); })) add(copies);
}

void StreamQueue::fill(backend::DeviceAddress address, uint8_t value, size_t bytes) {
  read_ahead_.note_other_work();
  add(Fill{.address = address, .bytes = bytes, .value = value});
}

void StreamQueue::launch(const backend::Launch& launch) {
  read_ahead_.note_other_work();
  add(launch);
}

void StreamQueue::follow(backend::SyncPoint point) {
  read_ahead_.note_other_work();
  if (point.timeline != nullptr) add(point);
}

void StreamQueue::stamp(base::Nanoseconds& time) {
  time = 0;
  add(Stamp{.time = &time});
}

backend::SyncPoint StreamQueue::mark() {
  add(Mark{.position = ++marks_});
  return {.timeline = this, .position = marks_};
}

bool StreamQueue::feed(Effort effort) {
  while (fed_.commands < commands_.size()) {
    if (!feed_command(commands_[fed_.commands], effort)) return false;
    fed_ = {.commands = fed_.commands + 1};
  }
  return true;
}

bool StreamQueue::feed_command(const Command& command, Effort effort) {
  if (const auto* launch = std::get_if<backend::Launch>(&command)) return feed_launch(*launch);
  if (const auto* copies = std::get_if<Copies>(&command)) return feed_copies(*copies, effort);
  if (const auto* copy = std::get_if<backend::Copy>(&command))
    return feed_copies({copy, 1}, effort);
  if (const auto* fill = std::get_if<Fill>(&command)) {
    return pipeline_.fill(fill->address, fill->value, fill->bytes);
  }
  if (const auto* mark = std::get_if<Mark>(&command)) pipeline_.mark(mark->position);
  if (const auto* stamp = std::get_if<Stamp>(&command)) pipeline_.stamp(*stamp->time);
  if (const auto* point = std::get_if<backend::SyncPoint>(&command)) {
    pipeline_.follow(*StreamTimeline::of(*point), point->position);
  }
  return true;
}

bool StreamQueue::feed_copies(Copies copies, Effort effort) {
  for (; fed_.copies < copies.size(); ++fed_.copies, fed_.bytes = 0) {
    if (!pipeline_.copy(copies[fed_.copies], fed_.bytes, effort)) return false;
  }
  return true;
}

bool StreamQueue::feed_launch(const backend::Launch& launch) {
  if (pipeline_.has_failed()) return true;
  if (!fed_.prepared) {
    kernels_.push_back(static_cast<const Kernel*>(launch.kernel));
    running_kernel_ = kernels_.back();
    pipeline_.fail(launcher_.prepare(launch, fed_.prepared.emplace()));
  }
  return pipeline_.dispatch(*fed_.prepared);
}

// Ends the batch with a point, so that its end can be seen without synchronising.
void StreamQueue::close_batch() { commands_.emplace_back(Mark{.position = marks_}); }

base::Status StreamQueue::finish() {
  std::unique_lock guard(lock_);
  if (mode_ == backend::QueueMode::kBlocking) {
    wait_on_own_stream(guard);
  } else {
    close_batch();
    while (!feed(Effort::kFull) || pipeline_.oldest() != 0) wait_for_oldest(guard);
  }
  return end_batch();
}

// One synchronisation ends all that needs nothing more of the host, and stands in for a last mark.
void StreamQueue::wait_on_own_stream(std::unique_lock<base::Lock>& guard) {
  while (commands_.size() > fed_.commands && std::holds_alternative<Mark>(commands_.back())) {
    commands_.pop_back();
  }
  while (!feed(Effort::kFull)) wait_for_oldest(guard);
  const bool has_tail = pipeline_.flush();
  while (pipeline_.has_copy_outs_before_a_point()) wait_for_oldest(guard);
  if (!has_tail && pipeline_.oldest() == 0) return;
  StreamTimeline& timeline = *pipeline_.timeline();
  guard.unlock();
  timeline.synchronize();
  guard.lock();
}

void StreamQueue::wait_for_oldest(std::unique_lock<base::Lock>& guard) {
  const backend::SyncPoint oldest = next_wait();
  guard.unlock();
  oldest.wait();
  guard.lock();
  pipeline_.retire();
}

backend::SyncPoint StreamQueue::next_wait() const {
  const uint64_t position = pipeline_.oldest();
  return {.timeline = position != 0 ? pipeline_.timeline() : nullptr, .position = position};
}

std::optional<backend::SyncPoint> StreamQueue::submit() {
  const std::scoped_lock guard(lock_);
  close_batch();
  if (!feed(Effort::kBrief) || pipeline_.has_copy_outs() || pipeline_.has_failed()) {
    return std::nullopt;
  }
  return backend::SyncPoint{.timeline = pipeline_.timeline(), .position = pipeline_.newest()};
}

void StreamQueue::then(backend::Continuation& next) {
  std::unique_lock guard(lock_);
  next_ = &next;
  close_batch();
  feed(Effort::kBrief);
  const backend::SyncPoint wait = next_wait();
  guard.unlock();
  resources_.completer.watch(*this, wait);
}

std::optional<backend::SyncPoint> StreamQueue::advance_deferred() {
  std::unique_lock guard(lock_);
  pipeline_.retire();
  if (!feed(Effort::kFull) || pipeline_.oldest() != 0) return next_wait();
  base::Status status = end_batch();
  backend::Continuation& next = *next_;
  guard.unlock();
  next.resume(std::move(status));
  return std::nullopt;
}

// The waiter feeds the pipeline too, since it may be the very thread that would otherwise.
void StreamQueue::wait_for(uint64_t position) {
  for (PollPace pace; !has_reached(position); pace.pause()) {
    if (resources_.device.has_lost_driver()) {
      base::fail("device %d failed: %s", resources_.device.number(), kLostToFork);
    }
    const std::unique_lock guard(lock_, std::try_to_lock);
    if (!guard || has_reached(position)) continue;
    const uint64_t oldest = pipeline_.oldest();
    if (StreamTimeline* timeline = pipeline_.timeline()) timeline->poll();
    pipeline_.retire();
    feed(Effort::kFull);
    if (pipeline_.oldest() != oldest) pace.reset();
  }
}

base::Status StreamQueue::end_batch() {
  base::Status status = launcher_.conclude(pipeline_.end_batch(marks_));
  read_ahead_.end_batch(status);
  if (!status.ok()) [[unlikely]] {
    status = explain_failure(status, resources_.device.health(), kernels_,
                             resources_.queues.running_kernels());
  }
  if (!kernels_.empty()) running_kernel_ = nullptr;
  kernels_.clear();
  commands_.clear();
  fed_ = {};
  return status;
}

}  // namespace gantry::gpu
