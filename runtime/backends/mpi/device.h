// A device of a serving rank, as rank 0 sees it.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <vector>

#include "backends/device.h"
#include "backends/mpi/clock_offset.h"
#include "backends/mpi/cluster.h"
#include "backends/mpi/queue.h"

namespace gantry::mpi {

class Device final : public backend::Device {
 public:
  Device(Cluster& cluster, const RemoteDevice& remote, int number);

  const backend::Identity& identity() override { return identity_; }
  int processor_count() override { return processors_; }
  bool reaches_host_memory() override { return false; }
  base::Status load(backend::Image image, std::unique_ptr<backend::Module>& module) override;
  backend::DeviceAddress allocate(size_t bytes, size_t alignment,
                                  backend::MemoryKind kind) override;
  void free(backend::DeviceAddress address, backend::MemoryKind kind) override;
  std::string why_no_memory() override;
  backend::Queue& borrow_queue(backend::QueueMode mode) override;
  void return_queue(backend::Queue& queue) override;

  // For its queues.
  Cluster& cluster() const { return cluster_; }
  const Recipient& recipient() const { return recipient_; }
  Backlog& backlog() { return backlog_; }
  ClockOffset& clock() { return clock_; }
  bool is_latest_loan(uint64_t loan) const { return loans_.load() == loan; }

  /// The first call narrows the clock's offset down to within a round trip.
  void align_clock();

 private:
  Cluster& cluster_;
  const Recipient recipient_;
  const std::string vendor_name_;
  const backend::Identity identity_;
  std::atomic<int> processors_ = 0;
  Backlog backlog_;
  ClockOffset clock_;
  std::atomic<bool> is_clock_aligned_ = false;

  // Changed under the cluster's queues_lock.
  std::deque<Queue> queues_;
  std::vector<Queue*> idle_;
  std::atomic<uint64_t> loans_ = 0;
  std::string why_no_memory_;
};

}  // namespace gantry::mpi
