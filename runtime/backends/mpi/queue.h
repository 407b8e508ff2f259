// A queue whose batches are requests to a serving rank.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "backends/device.h"
#include "backends/gpu/read_ahead.h"
#include "backends/mpi/completer.h"
#include "backends/mpi/exchange.h"

namespace gantry::mpi {

class Device;

/// Small copies take their data when they are queued, so a batch must not send what it also
/// fetches; no construct does. It lives for ever.
class Queue final : public backend::Queue {
 public:
  explicit Queue(Device& device);

  void copy(std::span<const backend::Copy> copies) override;
  void fill(backend::DeviceAddress address, uint8_t value, size_t bytes) override;
  void launch(const backend::Launch& launch) override;
  backend::SyncPoint mark() override;
  base::Status finish() override;
  void then(backend::Continuation& next) override;
  void read_from(backend::Device& source) override;
  void read_ahead(backend::DeviceAddress address, size_t bytes) override;
  void stamp(base::Nanoseconds& time) override;

  /// As it is lent. `loan` counts the device's loans, and is zero if another queue is out too.
  void begin_loan(backend::QueueMode mode, uint64_t loan);

  /// For the Completer.
  Backlog& backlog();
  void send_deferred();
  void resume();
  std::atomic<bool> is_held_back = false;

 private:
  bool has_reached(uint64_t position) override { return own_.reached() >= position; }
  void wait_for(uint64_t position) override;

  uint64_t sole_loan() const;
  bool is_small(const backend::Copy& copy) const;
  void copy_to_device(const backend::Copy& copy);
  void copy_to_host(const backend::Copy& copy);
  void copy_on_device(const backend::Copy& copy);
  Exchange* partner() { return at_source_.is_empty() ? nullptr : &at_source_; }
  base::Status end_batch(base::Status status);

  Device& device_;
  Exchange own_;
  Exchange at_source_;  ///< The other end of copies from another device.
  Device* source_ = nullptr;
  backend::QueueMode mode_ = backend::QueueMode::kBlocking;
  backend::Continuation* next_ = nullptr;
  bool has_fresh_mark_ = false;
  bool has_copies_to_host_ = false;

  std::vector<base::Nanoseconds*> stamps_;
  base::Nanoseconds sent_at_ = 0;

  uint64_t loan_ = 0;
  gpu::ReadAhead read_ahead_;
};

}  // namespace gantry::mpi
