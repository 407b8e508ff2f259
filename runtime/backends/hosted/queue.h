// Queues for devices whose memory and processors are the host's.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <variant>
#include <vector>

#include "backends/device.h"
#include "backends/queue.h"
#include "base/os.h"
#include "base/wait.h"

namespace gantry::hosted {

class Runners;

/// What runs a device's kernels.
class Processor {
 public:
  /// Returns when the kernel has ended. Several threads may call it at once.
  virtual base::Status execute(const backend::Launch& launch) = 0;

 protected:
  ~Processor() = default;
};

/// Collects a batch of commands, which then() hands to the runners. In blocking mode it runs each
/// at once. After a failure it skips the rest of the batch.
class Queue final : public backend::Queue {
 public:
  Queue(Processor& processor, Runners& runners) : processor_(processor), runners_(runners) {}

  void copy(std::span<const backend::Copy> copies) override { add(copies); }
  void fill(backend::DeviceAddress address, uint8_t value, size_t bytes) override {
    add(Fill{.address = address, .bytes = bytes, .value = value});
  }
  void launch(const backend::Launch& launch) override { add(launch); }
  void stamp(base::Nanoseconds& time) override { add(&time); }
  backend::SyncPoint mark() override {
    return {.timeline = this, .position = first_ + commands_.size()};
  }
  base::Status finish() override;
  void then(backend::Continuation& next) override;

  /// For a runner: runs the batch, which it is then to resume continuation() from.
  base::Status run_batch();
  backend::Continuation& continuation() const { return *next_; }

  Queue* next_in_line = nullptr;  ///< Among the idle ones, or those waiting for a runner.

 private:
  friend class QueuePool;

  struct Fill {
    backend::DeviceAddress address;
    size_t bytes;
    uint8_t value;
  };
  using Command =
      std::variant<std::span<const backend::Copy>, Fill, backend::Launch, base::Nanoseconds*>;

  bool has_reached(uint64_t position) override { return completed_.load() >= position; }
  void wait_for(uint64_t position) override;
  bool try_claim() { return is_up_for_grabs_.load() && is_up_for_grabs_.exchange(false); }
  void add(const Command& command);
  void run_until(uint64_t position);
  void run(const Command& command);

  Processor& processor_;
  Runners& runners_;
  backend::QueueMode mode_ = backend::QueueMode::kDeferred;
  base::Status status_;
  std::vector<Command> commands_;
  uint64_t first_ = 0;  ///< The position before the batch's first command.
  backend::Continuation* next_ = nullptr;
  std::atomic<uint64_t> completed_ = 0;
  std::atomic<bool> is_up_for_grabs_ = false;  ///< The batch is handed over and nobody is in it.
  base::Bell& bell_ = base::Bell::immortal();
};

/// One device's idle queues.
class QueuePool {
 public:
  QueuePool(Processor& processor, Runners& runners) : processor_(processor), runners_(runners) {}

  backend::Queue& borrow(backend::QueueMode mode);
  void give_back(backend::Queue& queue);

 private:
  Processor& processor_;
  Runners& runners_;
  Queue* idle_ = nullptr;
};

}  // namespace gantry::hosted
