// The host's end of a device's mailbox: what kernels print, and why they trap.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "abi/device_runtime.h"
#include "backends/on_demand_threads.h"
#include "base/lock.h"

namespace gantry::gpu {

/// It lives for ever.
class Console final : backend::OnDemandThreads::Job {
 public:
  explicit Console(abi::device::Mailbox& mailbox) : mailbox_(mailbox) {}

  abi::device::Mailbox& mailbox() const { return mailbox_; }

  /// Around kernels that may print. Meanwhile a thread empties the ring, so a kernel may print any
  /// amount, and a long one shows its progress. The end prints the rest.
  void begin_watch();
  void end_watch();

  /// What the device runtime said before it trapped, if anything.
  std::string fault() const;

 private:
  bool has_work() override { return watches_.load() > 0; }
  void work() override;
  void prepare_thread() override;
  void print_records();
  bool print_record();

  backend::OnDemandThreads thread_{*this};
  abi::device::Mailbox& mailbox_;
  base::Lock lock_;
  std::atomic<int> watches_ = 0;
  std::vector<uint64_t> record_;
};

}  // namespace gantry::gpu
