// The completion signals of one GPU's work, and waiting for them without ever hanging.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>

#include "backends/hsa/faults.h"
#include "backends/hsa/machine.h"
#include "base/lock.h"
#include "base/os.h"
#include "base/status.h"

namespace gantry::hsa {

/// One packet or copy. It is reused once nobody holds it.
struct Command {
  hsa_signal_t signal{};        ///< 1 until the work is done, then 0; negative if a copy failed.
  std::span<std::byte> buffer;  ///< Host memory that the work may read. See CommandPool::reserve().
  std::atomic<int> holders = 0;
  Command* next_idle = nullptr;
  Command* next_made = nullptr;

  /// If so, the caller sees what the work wrote.
  bool is_done() const { return rocr.signal_load_scacquire(signal) == 0; }
};

/// A pool that lives for ever. Any thread may use it.
class CommandPool {
 public:
  CommandPool(const Machine& machine, const Gpu& gpu, Faults& faults)
      : machine_(machine), gpu_(gpu), faults_(faults) {}

  /// A command that is not done, and that the caller holds.
  base::Status take(Command*& command);

  /// Makes the command's buffer at least this large, in memory that suits a kernel's arguments.
  base::Status reserve(Command& command, size_t bytes);

  /// Gives back a command whose work was never submitted.
  void abandon(Command& command);

  /// Each holder calls it when neither it nor any of its work will look at the command again.
  void release(Command& command);

  /// These fail once the GPU has, since the command may then never be done.
  base::Status query(const Command& command, bool& is_done);
  base::Status wait(const Command& command);

  /// Whether the GPU can still finish work. Cheap enough for a loop that waits.
  base::Status check_progress();

  bool has_work_under_way() const;

 private:
  const Machine& machine_;
  const Gpu& gpu_;
  Faults& faults_;
  base::Lock lock_;
  Command* idle_ = nullptr;
  std::atomic<Command*> made_ = nullptr;
  std::atomic<base::Nanoseconds> next_search_ = 0;  ///< For failed copies.
};

}  // namespace gantry::hsa
