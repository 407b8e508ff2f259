// One queue's commands on their way through a lane, and the staging that their copies need.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "backends/device.h"
#include "backends/gpu/lane.h"
#include "backends/gpu/staging_pool.h"

namespace gantry::gpu {

struct Machinery;

/// It never waits. A command that returns false is to be given again, after the lane has passed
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

  /// A blocking one has a lane of its own. A deferred one joins a shared lane for each batch.
  Pipeline(Machinery& machinery, backend::QueueMode mode)
      : machinery_(machinery), shares_lanes_(mode == backend::QueueMode::kDeferred) {}

  /// `done` starts at zero, and keeps the copy's progress between calls.
  bool copy(const backend::Copy& copy, size_t& done, Effort effort);
  bool fill(backend::DeviceAddress address, uint8_t value, size_t bytes);
  bool dispatch(const Dispatch& dispatch);
  void follow(Lane& lane, Lane::Point point);
  void stamp(base::Nanoseconds& time);

  /// reached() is at least `position` once the commands so far have retired.
  void mark(uint64_t position);
  uint64_t reached() const { return reached_.load(); }

  /// Gives the stream a copy that was kept back for merging. Returns whether any command is
  /// after the last point, so that only Lane::synchronize() would show its end.
  bool flush();

  /// Finishes the commands before the points that the lane has passed, or all of them.
  void retire();
  void retire_all();

  /// Null until a command needs one.
  Lane* lane() const { return lane_; }

  /// Among the points that have not retired; zero if there is none.
  Lane::Point oldest() const { return stretches_.empty() ? 0 : stretches_.front().end; }
  Lane::Point newest() const { return stretches_.empty() ? 0 : stretches_.back().end; }

  /// Whether data on its way to the host still needs the host: at all, or before some point.
  bool has_unloads() const { return !unloads_.empty(); }
  bool has_unloads_before_a_point() const { return unloads_.size() > open_.unloads; }

  void fail(base::Status status);
  bool has_failed() const { return !failure_.ok(); }

  /// When all has retired: reaches `position`, and returns the first failure.
  base::Status end_batch(uint64_t position);

 private:
  /// The commands between two points.
  struct Stretch {
    Lane::Point end = 0;
    Staging staging;
    size_t staged_bytes = 0;
    size_t unloads = 0;
    uint64_t position = 0;
    bool has_commands = false;
  };

  // pipeline.cpp
  bool find_lane();
  template <class Give>
  void submit(Give give);
  void submit_copy(const backend::Copy& copy);
  void close_stretch(base::Nanoseconds* time = nullptr);
  bool drain();
  bool may_touch_host();
  void retire(const Stretch& stretch);

  // pipeline_staging.cpp
  bool goes_directly(const backend::Copy& copy) const;
  bool copy_directly(const backend::Copy& copy);
  bool stage(const backend::Copy& copy, size_t& done, Effort effort);
  bool make_room(size_t bytes);
  bool patch_kept_copy(const backend::Copy& copy);
  void stage_piece(const backend::Copy& piece);

  Machinery& machinery_;
  const bool shares_lanes_;
  Lane* lane_ = nullptr;
  std::vector<Stretch> stretches_;      ///< In flight, oldest first.
  Stretch open_;                        ///< After the last point.
  std::optional<backend::Copy> kept_;   ///< The last staged copy, which the next may extend.
  std::vector<backend::Copy> unloads_;  ///< From staging to the host, oldest first.
  bool may_write_host_ = false;         ///< Said of what is in flight.
  base::Status failure_;
  std::atomic<uint64_t> reached_ = 0;
};

}  // namespace gantry::gpu
