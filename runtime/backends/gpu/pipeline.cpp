// Giving commands to the lane, and retiring them.
#include "backends/gpu/pipeline.h"

#include <algorithm>
#include <span>
#include <utility>

#include "backends/gpu/machinery.h"
#include "base/stack.h"

namespace gantry::gpu {

void Pipeline::fail(base::Status status) {
  if (failure_.ok()) failure_ = std::move(status);
}

bool Pipeline::find_lane() {
  if (lane_ != nullptr || has_failed()) return !has_failed();
  LanePool& lanes = machinery_.lanes;
  fail(shares_lanes_ ? lanes.join_any(lane_) : lanes.make(Stream::Use::kRuntime, lane_));
  return !has_failed();
}

template <class Give>
void Pipeline::submit(Give give) {
  flush();
  if (!find_lane()) return;
  open_.has_commands = true;
  fail(lane_->submit(give));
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
  if (has_unloads() && !drain()) return false;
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
void Pipeline::follow(Lane& lane, Lane::Point point) {
  if (lane.has_passed(point) || has_failed()) return;
  if (lane_ == nullptr && shares_lanes_ && machinery_.lanes.join_at(lane, point)) {
    lane_ = &lane;
  }
  if (!find_lane()) return;
  open_.has_commands = true;
  may_write_host_ = true;
  if (lane_ != &lane) fail(lane_->follow(lane, point));
}

void Pipeline::stamp(base::Nanoseconds& time) {
  if (!find_lane()) return;
  open_.has_commands = true;
  close_stretch(&time);
}

void Pipeline::mark(uint64_t position) {
  close_stretch();
  if (stretches_.empty()) {
    reached_ = position;
  } else {
    stretches_.back().position = position;
  }
}

void Pipeline::close_stretch(base::Nanoseconds* time) {
  if (!flush()) return;
  open_.end = lane_->record(time);
  stretches_.push_back(std::exchange(open_, {}));
}

bool Pipeline::drain() {
  close_stretch();
  return stretches_.empty();
}

void Pipeline::retire() {
  if (lane_ == nullptr) return;
  if (lane_->has_failed()) return retire_all();
  const auto first_ahead = std::ranges::find_if(
      stretches_, [&](const Stretch& stretch) { return !lane_->has_passed(stretch.end); });
  for (const Stretch& stretch : std::span(stretches_.begin(), first_ahead)) retire(stretch);
  stretches_.erase(stretches_.begin(), first_ahead);
  if (stretches_.empty() && !open_.has_commands && !kept_) may_write_host_ = false;
}

void Pipeline::retire_all() {
  if (lane_ != nullptr && lane_->has_failed()) fail(base::Status::error(lane_->failure()));
  for (const Stretch& stretch : stretches_) retire(stretch);
  stretches_.clear();
  retire(std::exchange(open_, {}));
  kept_.reset();
  may_write_host_ = false;
}

void Pipeline::retire(const Stretch& stretch) {
  if (!has_failed()) {
    for (const backend::Copy& unload : std::span(unloads_).first(stretch.unloads)) {
      // A deferred copy may have been planned long before its variable's thread began to end.
      if (shares_lanes_ && base::AbandonedStack::contains(unload.destination)) continue;
      machinery_.crew.copy(unload);
    }
  }
  unloads_.erase(unloads_.begin(), unloads_.begin() + stretch.unloads);
  machinery_.staging.give_back(stretch.staging);
  if (stretch.position != 0) reached_ = stretch.position;
}

base::Status Pipeline::end_batch(uint64_t position) {
  retire_all();
  if (lane_ != nullptr && shares_lanes_) machinery_.lanes.leave(*lane_);
  if (lane_ != nullptr && (shares_lanes_ || lane_->has_failed())) lane_ = nullptr;
  if (reached() != position) reached_ = position;
  return std::exchange(failure_, {});
}

}  // namespace gantry::gpu
