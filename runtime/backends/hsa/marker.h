// A point in a stream, which is the step before it.
#pragma once

#include "backends/gpu/stream.h"
#include "backends/hsa/machine.h"
#include "backends/hsa/steps.h"

namespace gantry::hsa {

/// It shares the step's own signal, so recording it gives the GPU nothing more to do.
class Marker final : public gpu::Marker {
 public:
  Marker(const Machine& machine, const Gpu& gpu, Steps& steps, Kind kind)
      : machine_(machine), gpu_(gpu), steps_(steps), kind_(kind) {}

  base::Status query(bool& is_reached) override;
  base::Status wait() override;
  base::Status read_time(base::Nanoseconds& time) override;

  /// A timed marker's step must be a packet, since only those carry timestamps.
  bool is_timed() const { return kind_ == Kind::kTimed; }

  /// Null if the stream was idle.
  const Step* step() const { return step_; }

  /// Holds `step`, which the caller holds too, in place of the last one.
  void move_to(Step* step);

 private:
  const Machine& machine_;
  const Gpu& gpu_;
  Steps& steps_;
  Kind kind_;
  Step* step_ = nullptr;
};

}  // namespace gantry::hsa
