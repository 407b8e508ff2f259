// Giving commands to the stream, and retiring them.
#include "backends/gpu/pipeline.h"

#include <algorithm>
#include <span>
#include <utility>

#include "backends/gpu/queue_resources.h"
#include "base/stack.h"

namespace gantry::gpu {

void Pipeline::fail(base::Status status) {
  if (failure_.ok()) failure_ = std::move(status);
}

bool Pipeline::find_stream() {
  if (timeline_ != nullptr || has_failed()) return !has_failed();
  StreamPool& streams = resources_.streams;
  fail(shares_streams_ ? streams.join_any(timeline_)
                       : streams.make(Stream::Use::kRuntime, timeline_));
  return !has_failed();
}

template <class Give>
void Pipeline::submit(Give give) {
  flush();
  if (!find_stream()) return;
  open_.has_commands = true;
  fail(timeline_->submit(give));
}

void Pipeline::submit_copy(const backend::Copy& copy) {
  submit([&](Stream& stream) { return stream.copy(copy); });
}

bool Pipeline::flush() {
  if (kept_) submit_copy(*std::exchange(kept_, std::nullopt));
  return open_.has_commands;
}

// For a command that may read or write any host memory that the device can reach.
bool Pipeline::may_touch_host() {
  if (has_copy_outs() && !drain()) return false;
  may_write_host_ = true;
  return true;
}

bool Pipeline::fill(backend::DeviceAddress address, uint8_t value, size_t bytes) {
  if (bytes == 0 || has_failed()) return true;
  if (!may_touch_host()) return false;
  submit([&](Stream& stream) { return stream.fill(address, value, bytes); });
  return true;
}

bool Pipeline::dispatch(const Dispatch& dispatch) {
  if (has_failed()) return true;
  if (!may_touch_host()) return false;
  submit([&](Stream& stream) { return stream.dispatch(dispatch); });
  return true;
}

// The next command in one stream starts sooner than one that waits for another stream.
void Pipeline::follow(StreamTimeline& timeline, uint64_t position) {
  if (timeline.has_reached(position) || has_failed()) return;
  if (timeline_ == nullptr && shares_streams_ && resources_.streams.join_at(timeline, position)) {
    timeline_ = &timeline;
  }
  if (!find_stream()) return;
  open_.has_commands = true;
  may_write_host_ = true;
  if (timeline_ != &timeline) fail(timeline_->follow(timeline, position));
}

void Pipeline::stamp(base::Nanoseconds& time) {
  if (!find_stream()) return;
  open_.has_commands = true;
  close_segment(&time);
}

void Pipeline::mark(uint64_t position) {
  close_segment();
  if (segments_.empty()) {
    reached_ = position;
  } else {
    segments_.back().position = position;
  }
}

void Pipeline::close_segment(base::Nanoseconds* time) {
  if (!flush()) return;
  open_.end = timeline_->record(time);
  segments_.push_back(std::exchange(open_, {}));
}

bool Pipeline::drain() {
  close_segment();
  return segments_.empty();
}

void Pipeline::retire() {
  if (timeline_ == nullptr) return;
  if (timeline_->has_failed()) return retire_all();
  const auto first_ahead = std::ranges::find_if(
      segments_, [&](const Segment& segment) { return !timeline_->has_reached(segment.end); });
  for (const Segment& segment : std::span(segments_.begin(), first_ahead)) retire(segment);
  segments_.erase(segments_.begin(), first_ahead);
  if (segments_.empty() && !open_.has_commands && !kept_) may_write_host_ = false;
}

void Pipeline::retire_all() {
  if (timeline_ != nullptr && timeline_->has_failed())
    fail(base::Status::error(timeline_->failure()));
  for (const Segment& segment : segments_) retire(segment);
  segments_.clear();
  retire(std::exchange(open_, {}));
  kept_.reset();
  may_write_host_ = false;
}

void Pipeline::retire(const Segment& segment) {
  if (!has_failed()) {
    for (const backend::Copy& copy_out : std::span(copy_outs_).first(segment.copy_outs)) {
      // A deferred copy may have been planned long before its variable's thread began to end.
      if (shares_streams_ && base::AbandonedStack::contains(copy_out.destination)) continue;
      resources_.copy_threads.copy(copy_out);
    }
  }
  copy_outs_.erase(copy_outs_.begin(), copy_outs_.begin() + segment.copy_outs);
  resources_.staging.give_back(segment.staging);
  if (segment.position != 0) reached_ = segment.position;
}

base::Status Pipeline::end_batch(uint64_t position) {
  retire_all();
  if (timeline_ != nullptr && shares_streams_) resources_.streams.leave(*timeline_);
  if (timeline_ != nullptr && (shares_streams_ || timeline_->has_failed())) timeline_ = nullptr;
  if (reached() != position) reached_ = position;
  return std::exchange(failure_, {});
}

}  // namespace gantry::gpu
