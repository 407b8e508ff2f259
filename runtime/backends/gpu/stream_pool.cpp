#include "backends/gpu/stream_pool.h"

#include <algorithm>
#include <utility>

#include "backends/gpu/stream_device.h"
#include "backends/library_threads.h"

namespace gantry::gpu {

base::Status StreamPool::make(Stream::Use use, StreamTimeline*& timeline) {
  const backend::LibraryThreadScope scope;
  std::unique_ptr<Stream> stream;
  base::Status status = device_.make_stream(use, stream);
  if (status.ok()) timeline = new StreamTimeline(device_, std::move(stream));
  return status;
}

base::Status StreamPool::join_any(StreamTimeline*& timeline) {
  {
    const std::scoped_lock guard(lock_);
    std::erase_if(shared_, [](const Shared& shared) { return shared.timeline->has_failed(); });
    const auto best = std::ranges::min_element(shared_, {}, &Shared::batches);
    if (best != shared_.end() && (best->batches == 0 || shared_.size() >= most_shared_)) {
      ++best->batches;
      timeline = best->timeline;
      return {};
    }
  }
  if (base::Status status = make(Stream::Use::kRuntime, timeline); !status.ok()) return status;
  const std::scoped_lock guard(lock_);
  shared_.push_back({.timeline = timeline, .batches = 1});
  return {};
}

bool StreamPool::join_at(StreamTimeline& timeline, uint64_t position) {
  const std::scoped_lock guard(lock_);
  const auto found = std::ranges::find(shared_, &timeline, &Shared::timeline);
  if (found == shared_.end() || !timeline.claim_end(position)) return false;
  ++found->batches;
  return true;
}

void StreamPool::leave(StreamTimeline& timeline) {
  const std::scoped_lock guard(lock_);
  const auto found = std::ranges::find(shared_, &timeline, &Shared::timeline);
  if (found != shared_.end()) --found->batches;
}

base::Status StreamPool::borrow_foreign(StreamTimeline*& timeline) {
  if (const std::scoped_lock guard(lock_); !idle_foreign_.empty()) {
    timeline = idle_foreign_.back();
    idle_foreign_.pop_back();
    return {};
  }
  return make(Stream::Use::kForeign, timeline);
}

void StreamPool::return_foreign(StreamTimeline& timeline) {
  const std::scoped_lock guard(lock_);
  if (!timeline.has_failed()) idle_foreign_.push_back(&timeline);
}

}  // namespace gantry::gpu
