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
struct Step {
  hsa_signal_t signal{};        ///< 1 until the work is done, then 0; negative if a copy failed.
  std::span<std::byte> buffer;  ///< Host memory that the work may read. See Steps::reserve().
  std::atomic<int> holders = 0;
  Step* next_idle = nullptr;
  Step* next_made = nullptr;

  /// If so, the caller sees what the work wrote.
  bool is_done() const { return rocr.signal_load_scacquire(signal) == 0; }
};

/// A pool that lives for ever. Any thread may use it.
class Steps {
 public:
  Steps(const Machine& machine, const Gpu& gpu, Faults& faults)
      : machine_(machine), gpu_(gpu), faults_(faults) {}

  /// A step that is not done, and that the caller holds.
  base::Status take(Step*& step);

  /// Makes the step's buffer at least this large, in memory that suits a kernel's arguments.
  base::Status reserve(Step& step, size_t bytes);

  /// Gives back a step whose work was never submitted.
  void abandon(Step& step);

  /// Each holder calls it when neither it nor any of its work will look at the step again.
  void release(Step& step);

  /// These fail once the GPU has, since the step may then never be done.
  base::Status query(const Step& step, bool& is_done);
  base::Status wait(const Step& step);

  /// Whether the GPU can still finish work. Cheap enough for a loop that waits.
  base::Status check_progress();

  bool has_work_under_way() const;

 private:
  const Machine& machine_;
  const Gpu& gpu_;
  Faults& faults_;
  base::Lock lock_;
  Step* idle_ = nullptr;
  std::atomic<Step*> made_ = nullptr;
  std::atomic<base::Nanoseconds> next_search_ = 0;  ///< For failed copies.
};

}  // namespace gantry::hsa
