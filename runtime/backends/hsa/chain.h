// The unfinished commands of one stream, each of which comes after the one before.
#pragma once

#include <array>
#include <cstddef>

#include "backends/hsa/commands.h"
#include "base/function_ref.h"
#include "base/status.h"

namespace gantry::hsa {

/// It holds a command until the next one is done, because until then the GPU may be watching the
/// command's signal, and would miss the zero if the signal were used again.
class Chain {
 public:
  /// Gives the GPU work that starts when `previous` is zero, and ends by making `command` done.
  /// `previous` is null if there is nothing to wait for.
  using Submit = base::FunctionRef<base::Status(Command& command, hsa_signal_t previous)>;

  explicit Chain(CommandPool& commands) : commands_(commands) {}

  /// Waits only if the chain is full. After a failure the chain is as it was.
  base::Status append(Submit submit);

  /// Null if there is none left.
  Command* last() const { return first_ == end_ ? nullptr : at(end_ - 1); }

  /// Waits for every command.
  base::Status finish();

 private:
  /// Signals that can wake a thread are a limited resource of the kernel's driver.
  static constexpr size_t kMostCommands = 128;

  Command* at(size_t position) const { return held_[position % kMostCommands]; }
  void drop_until(size_t position);
  void drop_finished();

  CommandPool& commands_;
  std::array<Command*, kMostCommands> held_{};
  size_t first_ = 0;
  size_t end_ = 0;
};

}  // namespace gantry::hsa
