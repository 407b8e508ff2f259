// The unfinished steps of one stream, each of which comes after the one before.
#pragma once

#include <array>
#include <cstddef>

#include "backends/hsa/steps.h"
#include "base/function_ref.h"
#include "base/status.h"

namespace gantry::hsa {

/// It holds a step until the next one is done, because until then the GPU may be watching the
/// step's signal, and would miss the zero if the signal were used again.
class Chain {
 public:
  /// Gives the GPU work that starts when `previous` is zero, and ends by making `step` done.
  /// `previous` is null if there is nothing to wait for.
  using Submit = base::FunctionRef<base::Status(Step& step, hsa_signal_t previous)>;

  explicit Chain(Steps& steps) : steps_(steps) {}

  /// Waits only if the chain is full. After a failure the chain is as it was.
  base::Status append(Submit submit);

  /// Null if there is none left.
  Step* last() const { return first_ == end_ ? nullptr : at(end_ - 1); }

  /// Waits for every step.
  base::Status finish();

 private:
  /// Signals that can wake a thread are a limited resource of the kernel's driver.
  static constexpr size_t kMostSteps = 128;

  Step* at(size_t position) const { return held_[position % kMostSteps]; }
  void drop_until(size_t position);
  void drop_finished();

  Steps& steps_;
  std::array<Step*, kMostSteps> held_{};
  size_t first_ = 0;
  size_t end_ = 0;
};

}  // namespace gantry::hsa
