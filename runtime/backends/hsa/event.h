// An event, which stands for the last command before it in its stream.
#pragma once

#include "backends/gpu/stream.h"
#include "backends/hsa/commands.h"
#include "backends/hsa/machine.h"

namespace gantry::hsa {

/// It shares the command's own signal, so recording it gives the GPU nothing more to do.
class Event final : public gpu::Event {
 public:
  Event(const Machine& machine, const Gpu& gpu, CommandPool& commands, Kind kind)
      : machine_(machine), gpu_(gpu), commands_(commands), kind_(kind) {}

  base::Status query(bool& is_reached) override;
  base::Status wait() override;
  base::Status read_time(base::Nanoseconds& time) override;

  /// A timed event's command must be a packet, since only those carry timestamps.
  bool is_timed() const { return kind_ == Kind::kTimed; }

  /// Null if the stream was idle.
  const Command* command() const { return command_; }

  /// Holds `command`, which the caller holds too, in place of the last one.
  void move_to(Command* command);

 private:
  const Machine& machine_;
  const Gpu& gpu_;
  CommandPool& commands_;
  Kind kind_;
  Command* command_ = nullptr;
};

}  // namespace gantry::hsa
