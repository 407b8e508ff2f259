// A vendor's stream, with its events turned into a timeline.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "backends/device.h"
#include "backends/gpu/stream.h"
#include "base/lock.h"

namespace gantry::gpu {

class StreamDevice;

/// Any threads may use it at once. It lives for ever, and its positions count up from 1.
///
/// A command that the driver refuses fails only its caller. Any other error leaves it unknown how
/// far the stream has got, and fails the timeline for good.
class StreamTimeline final : public backend::Timeline, public backend::ForeignStream {
 public:
  StreamTimeline(StreamDevice& device, std::unique_ptr<Stream> stream)
      : device_(device), stream_(std::move(stream)) {}

  /// For a point that Queue::follow() accepts. Null if it has no timeline.
  static StreamTimeline* of(backend::SyncPoint point) {
    return static_cast<StreamTimeline*>(point.timeline);
  }

  /// Calls `give(stream)`, which adds a command.
  template <class Give>
  base::Status submit(Give give) {
    const std::scoped_lock guard(stream_lock_);
    return give(*stream_);
  }

  /// The position after the commands so far. When it is reached, any `time` is set to the device's.
  uint64_t record(base::Nanoseconds* time = nullptr);

  /// Holds later commands back, on the device, until `other` has reached `position`.
  base::Status follow(StreamTimeline& other, uint64_t position);

  /// True for the first to ask while `position` is the latest, whose commands can then come next.
  bool claim_end(uint64_t position) { return open_end_.compare_exchange_strong(position, 0); }

  /// The three ways to learn how far the device has got. Only poll() never blocks.
  void poll();
  void wait_for(uint64_t position) override;
  void synchronize();

  bool has_reached(uint64_t position) override { return reached_.load() >= position; }
  bool has_failed() const { return has_failed_.load(); }
  const std::string& failure() const { return failure_; }  ///< Valid once it has failed.

  void* native() override { return stream_->native(); }
  backend::SyncPoint mark() override;

 private:
  /// An event of the driver, and the position that it was last recorded for.
  struct PooledEvent {
    std::unique_ptr<Event> event;
    Event::Kind kind = Event::Kind::kPlain;
    uint64_t position = 0;
    base::Nanoseconds* time = nullptr;
    std::atomic<int> users = 0;  ///< Threads that ask it, and streams that wait for it.
  };

  /// Another stream's event, which is in use until this stream passes `until`.
  struct Loan {
    PooledEvent* pooled;
    uint64_t until;
  };

  base::Status take_spare(Event::Kind kind, PooledEvent*& pooled);
  PooledEvent* use(uint64_t position);
  void advance_to(uint64_t position);
  void fail(const base::Status& status);

  StreamDevice& device_;
  std::unique_ptr<Stream> stream_;
  base::Lock stream_lock_;  ///< Held while the stream is called, and taken before `lock_`.
  uint64_t recorded_ = 0;
  std::deque<PooledEvent> events_;

  base::Lock lock_;
  std::vector<PooledEvent*> ahead_;  ///< For the positions after `reached_`, in order.
  std::vector<PooledEvent*> spare_;
  std::vector<Loan> loans_;
  std::string failure_;

  std::atomic<uint64_t> reached_ = 0;
  std::atomic<uint64_t> open_end_ = 0;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace gantry::gpu
