// One queue's commands on their way through a stream, and the staging that their copies need.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "backends/device.h"
#include "backends/gpu/staging_pool.h"
#include "backends/gpu/stream_timeline.h"

namespace gantry::gpu {

struct QueueResources;

/// It never waits. A command that returns false is to be given again, after the stream has reached
/// oldest() and retire() has been called. After a failure, commands do nothing and return true.
///
/// The host reads a staged copy's source ahead of the stream, and writes its destination behind.
/// So a command is held back while that could be seen: no staging from the host while anything in
/// flight may write to the host, and nothing that may touch the host while data is on its way
/// there.
///
/// One thread at a time uses it, except for reached().
class Pipeline {
 public:
  /// kBrief leaves the staging of large copies to a later call.
  enum class Effort : uint8_t { kBrief, kFull };

  /// A blocking one has a stream of its own. A deferred one joins a shared stream for each batch.
  Pipeline(QueueResources& resources, backend::QueueMode mode)
      : resources_(resources), shares_streams_(mode == backend::QueueMode::kDeferred) {}

  /// `done` starts at zero, and keeps the copy's progress between calls.
  bool copy(const backend::Copy& copy, size_t& done, Effort effort);
  bool fill(backend::DeviceAddress address, uint8_t value, size_t bytes);
  bool dispatch(const Dispatch& dispatch);
  void follow(StreamTimeline& timeline, uint64_t position);
  void stamp(base::Nanoseconds& time);

  /// reached() is at least `position` once the commands so far have retired.
  void mark(uint64_t position);
  uint64_t reached() const { return reached_.load(); }

  /// Gives the stream a copy that was kept back for merging. Returns whether any command is
  /// after the last point, so that only StreamTimeline::synchronize() would show its end.
  bool flush();

  /// Finishes the commands before the points that the stream has reached, or all of them.
  void retire();
  void retire_all();

  /// Null until a command needs one.
  StreamTimeline* timeline() const { return timeline_; }

  /// Among the points that have not retired; zero if there is none.
  uint64_t oldest() const { return segments_.empty() ? 0 : segments_.front().end; }
  uint64_t newest() const { return segments_.empty() ? 0 : segments_.back().end; }

  /// Whether data on its way to the host still needs the host: at all, or before some point.
  bool has_copy_outs() const { return !copy_outs_.empty(); }
  bool has_copy_outs_before_a_point() const { return copy_outs_.size() > open_.copy_outs; }

  void fail(base::Status status);
  bool has_failed() const { return !failure_.ok(); }

  /// When all has retired: reaches `position`, and returns the first failure.
  base::Status end_batch(uint64_t position);

 private:
  /// The commands between two points.
  struct Segment {
    uint64_t end = 0;
    Staging staging;
    size_t staged_bytes = 0;
    size_t copy_outs = 0;
    uint64_t position = 0;
    bool has_commands = false;
  };

  // pipeline.cpp
  bool find_stream();
  template <class Give>
  void submit(Give give);
  void submit_copy(const backend::Copy& copy);
  void close_segment(base::Nanoseconds* time = nullptr);
  bool drain();
  bool may_touch_host();
  void retire(const Segment& segment);

  // pipeline_staging.cpp
  bool goes_directly(const backend::Copy& copy) const;
  bool copy_directly(const backend::Copy& copy);
  bool stage(const backend::Copy& copy, size_t& done, Effort effort);
  bool make_room(size_t bytes);
  bool patch_kept_copy(const backend::Copy& copy);
  void stage_piece(const backend::Copy& piece);

  QueueResources& resources_;
  const bool shares_streams_;
  StreamTimeline* timeline_ = nullptr;
  std::vector<Segment> segments_;         ///< In flight, oldest first.
  Segment open_;                          ///< After the last point.
  std::optional<backend::Copy> kept_;     ///< The last staged copy, which the next may extend.
  std::vector<backend::Copy> copy_outs_;  ///< From staging to the host, oldest first.
  bool may_write_host_ = false;           ///< Said of what is in flight.
  base::Status failure_;
  std::atomic<uint64_t> reached_ = 0;
};

}  // namespace gantry::gpu
