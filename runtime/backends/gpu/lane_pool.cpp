#include "backends/gpu/lane_pool.h"

#include <algorithm>
#include <utility>

#include "backends/gpu/stream_device.h"

namespace gantry::gpu {

base::Status LanePool::make(Stream::Use use, Lane*& lane) {
  std::unique_ptr<Stream> stream;
  base::Status status = device_.make_stream(use, stream);
  if (status.ok()) lane = new Lane(device_, std::move(stream));
  return status;
}

base::Status LanePool::join_any(Lane*& lane) {
  {
    const std::scoped_lock guard(lock_);
    std::erase_if(shared_, [](const Shared& shared) { return shared.lane->has_failed(); });
    const auto best = std::ranges::min_element(shared_, {}, &Shared::batches);
    if (best != shared_.end() && (best->batches == 0 || shared_.size() >= most_shared_)) {
      ++best->batches;
      lane = best->lane;
      return {};
    }
  }
  if (base::Status status = make(Stream::Use::kRuntime, lane); !status.ok()) return status;
  const std::scoped_lock guard(lock_);
  shared_.push_back({.lane = lane, .batches = 1});
  return {};
}

bool LanePool::join_at(Lane& lane, Lane::Point point) {
  const std::scoped_lock guard(lock_);
  const auto found = std::ranges::find(shared_, &lane, &Shared::lane);
  if (found == shared_.end() || !lane.claim_end(point)) return false;
  ++found->batches;
  return true;
}

void LanePool::leave(Lane& lane) {
  const std::scoped_lock guard(lock_);
  const auto found = std::ranges::find(shared_, &lane, &Shared::lane);
  if (found != shared_.end()) --found->batches;
}

base::Status LanePool::borrow_foreign(Lane*& lane) {
  if (const std::scoped_lock guard(lock_); !idle_foreign_.empty()) {
    lane = idle_foreign_.back();
    idle_foreign_.pop_back();
    return {};
  }
  return make(Stream::Use::kForeign, lane);
}

void LanePool::return_foreign(Lane& lane) {
  const std::scoped_lock guard(lock_);
  if (!lane.has_failed()) idle_foreign_.push_back(&lane);
}

}  // namespace gantry::gpu
