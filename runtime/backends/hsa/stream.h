// Ordered work on an AMD GPU, where kernels go through an AQL queue and copies do not.
#pragma once

#include "backends/gpu/stream.h"
#include "backends/hsa/chain.h"
#include "backends/hsa/commands.h"
#include "backends/hsa/copier.h"
#include "backends/hsa/machine.h"
#include "backends/hsa/ring.h"

namespace gantry::hsa {

/// Signals order its commands on the GPU, so the host takes no part once it has submitted them.
/// Work only ever waits for work that was submitted earlier, so shared queues and engines cannot
/// deadlock.
class Stream final : public gpu::Stream {
 public:
  Stream(const Machine& machine, const Gpu& gpu, CommandPool& commands, Ring& ring, Use use);

  base::Status copy(const backend::Copy& copy) override;
  base::Status fill(backend::DeviceAddress address, uint8_t value, size_t bytes) override;
  base::Status dispatch(const gpu::Dispatch& dispatch) override;
  base::Status record(gpu::Event& event) override;
  base::Status wait_for(gpu::Event& event) override;
  base::Status synchronize() override;
  void* native() override { return ring_.native(); }

 private:
  /// Appends a packet that comes after the commands so far, and after `other` if that is not null.
  base::Status append_barrier(hsa_signal_t other = {});

  /// The program's own packets have no commands. This puts them in order with the chain.
  base::Status join_foreign_work();

  base::Status append_copies(base::FunctionRef<base::Status()> append);

  const Gpu& gpu_;
  CommandPool& commands_;
  Ring& ring_;
  Use use_;
  Chain chain_;
  Copier copier_;
  bool may_end_in_copy_ = false;
};

}  // namespace gantry::hsa
