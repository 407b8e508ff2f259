// A vendor's stream, with its markers turned into a count of how far it has got.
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

/// Any threads may use it at once. It lives for ever, so a point in it stays valid.
///
/// A command that the driver refuses fails only its caller. Any other error leaves it unknown how
/// far the stream has got, and fails the lane for good.
class Lane final : public backend::ForeignStream {
 public:
  /// Points count up from 1, so 0 has always been passed.
  using Point = uint64_t;

  Lane(StreamDevice& device, std::unique_ptr<Stream> stream)
      : device_(device), stream_(std::move(stream)) {}

  /// Calls `give(stream)`, which adds a command.
  template <class Give>
  base::Status submit(Give give) {
    const std::scoped_lock guard(stream_lock_);
    return give(*stream_);
  }

  /// A point after the commands so far. On passing it, the lane sets any `time` to the device's.
  Point record(base::Nanoseconds* time = nullptr);

  /// Holds later commands back, on the device, until `other` has passed `point`.
  base::Status follow(Lane& other, Point point);

  /// True for the first to ask while `point` is the latest, whose commands can then come next.
  bool claim_end(Point point) { return open_end_.compare_exchange_strong(point, 0); }

  /// The three ways to learn how far the device has got. Only poll() never blocks.
  void poll();
  void wait(Point point);
  void synchronize();

  bool has_passed(Point point) const { return passed_.load() >= point; }
  bool has_failed() const { return has_failed_.load(); }
  const std::string& failure() const { return failure_; }  ///< Valid once it has failed.

  void* native() override { return stream_->native(); }
  backend::Milestone mark() override;

 private:
  struct Post {
    std::unique_ptr<Marker> marker;
    Marker::Kind kind = Marker::Kind::kPlain;
    Point point = 0;
    base::Nanoseconds* time = nullptr;
    std::atomic<int> users = 0;  ///< Threads that ask it, and lanes that wait for it.
  };

  /// Another lane's post, which is in use until this lane passes `until`.
  struct Loan {
    Post* post;
    Point until;
  };

  base::Status take_spare(Marker::Kind kind, Post*& post);
  Post* use(Point point);
  void pass(Point point);
  void fail(const base::Status& status);

  StreamDevice& device_;
  std::unique_ptr<Stream> stream_;
  base::Lock stream_lock_;  ///< Held while the stream is called, and taken before `lock_`.
  Point recorded_ = 0;
  std::deque<Post> posts_;

  base::Lock lock_;
  std::vector<Post*> ahead_;  ///< For the points after `passed_`, in order.
  std::vector<Post*> spare_;
  std::vector<Loan> loans_;
  std::string failure_;

  std::atomic<Point> passed_ = 0;
  std::atomic<Point> open_end_ = 0;
  std::atomic<bool> has_failed_ = false;
};

}  // namespace gantry::gpu
