// A backend::Queue over a vendor's stream.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "backends/device.h"
#include "backends/gpu/launcher.h"
#include "backends/gpu/pipeline.h"
#include "backends/gpu/read_ahead.h"
#include "base/lock.h"

namespace gantry::gpu {

/// It collects a batch, and feeds it to a Pipeline as fast as that takes it. The thread that ends
/// the batch does the feeding, or the Completer after then(), or any thread that waits for a
/// sync point. It lives for ever.
class StreamQueue final : public backend::Queue {
 public:
  StreamQueue(QueueResources& resources, backend::QueueMode mode);

  void copy(std::span<const backend::Copy> copies) override;
  void fill(backend::DeviceAddress address, uint8_t value, size_t bytes) override;
  void launch(const backend::Launch& launch) override;
  backend::SyncPoint mark() override;
  base::Status finish() override;
  void then(backend::Continuation& next) override;
  void read_ahead(backend::DeviceAddress address, size_t bytes) override;
  void stamp(base::Nanoseconds& time) override;
  bool can_follow() override { return true; }
  void follow(backend::SyncPoint point) override;
  std::optional<backend::SyncPoint> submit() override;

  backend::QueueMode mode() const { return mode_; }

  /// For the Completer: takes a batch that then() has ended as far as it goes, and returns the
  /// point on its stream that it must wait for. At the batch's end it resumes what follows instead.
  std::optional<backend::SyncPoint> advance_deferred();

  /// The last kernel that the batch in flight has started, if any. Any thread may ask.
  const Kernel* running_kernel() const { return running_kernel_.load(); }

 private:
  struct Fill {
    backend::DeviceAddress address;
    size_t bytes;
    uint8_t value;
  };
  struct Stamp {
    base::Nanoseconds* time;
  };
  struct Mark {
    uint64_t position;
  };
  using Copies = std::span<const backend::Copy>;
  using Command =
      std::variant<Copies, backend::Copy, Fill, backend::Launch, backend::SyncPoint, Stamp, Mark>;

  bool has_reached(uint64_t position) override { return pipeline_.reached() >= position; }
  void wait_for(uint64_t position) override;

  void add(const Command& command);
  void close_batch();
  bool feed(Pipeline::Effort effort);
  bool feed_command(const Command& command, Pipeline::Effort effort);
  bool feed_copies(Copies copies, Pipeline::Effort effort);
  bool feed_launch(const backend::Launch& launch);
  void wait_for_oldest(std::unique_lock<base::Lock>& guard);
  void wait_on_own_stream(std::unique_lock<base::Lock>& guard);
  backend::SyncPoint next_wait() const;
  base::Status end_batch();

  QueueResources& resources_;
  const backend::QueueMode mode_;
  base::Lock lock_;  ///< Never held while the device is waited for.
  Pipeline pipeline_;
  Launcher launcher_;
  std::vector<Command> commands_;
  uint64_t marks_ = 0;
  backend::Continuation* next_ = nullptr;

  /// How much the pipeline has taken: whole commands, and then a part of the next.
  struct Progress {
    size_t commands = 0;
    size_t copies = 0;
    size_t bytes = 0;
    std::optional<Dispatch> prepared;
  } fed_;

  std::vector<const Kernel*> kernels_;  ///< Those that the batch has tried to start.
  std::atomic<const Kernel*> running_kernel_ = nullptr;

  ReadAhead read_ahead_;  ///< Only the queue's borrower uses it.
};

}  // namespace gantry::gpu
