// Copies and fills of any shape, as commands for the GPU's copy engines.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/hsa/chain.h"
#include "backends/hsa/machine.h"
#include "backends/queue.h"
#include "base/status.h"

namespace gantry::hsa {

/// Appends to one stream's chain. See gpu::Stream for what it may be given.
class Copier {
 public:
  Copier(const Machine& machine, const Gpu& gpu, CommandPool& commands, Chain& chain)
      : machine_(machine), gpu_(gpu), commands_(commands), chain_(chain) {}

  base::Status copy(const backend::Copy& copy);
  base::Status fill(backend::DeviceAddress address, uint8_t value, size_t bytes);

 private:
  /// Whose memory each end is, by which ROCr picks an engine.
  struct Route {
    hsa_agent_t to;
    hsa_agent_t from;
  };

  base::Status find_route(const backend::Copy& copy, Route& route);
  base::Status copy_row(uintptr_t to, uintptr_t from, size_t bytes, Route route);
  base::Status copy_rows(const backend::Copy& copy, Route route);
  base::Status copy_rectangle(const backend::Copy& copy, Route route);

  const Machine& machine_;
  const Gpu& gpu_;
  CommandPool& commands_;
  Chain& chain_;
};

}  // namespace gantry::hsa
