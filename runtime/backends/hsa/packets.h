// The AQL packets that a GPU's command processor reads, and the arguments of a kernel.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/gpu/launcher.h"
#include "backends/hsa/machine.h"
#include "backends/hsa/metadata.h"
#include "base/status.h"

namespace gantry::hsa {

/// What a gpu::Function's handle points to.
struct LoadedKernel {
  KernelMetadata metadata;
  uint64_t descriptor = 0;  ///< Its address on the GPU.
};

/// A packet of any type. Writing its first word hands it to the GPU.
struct Packet {
  uint32_t head;
  std::array<std::byte, 60> body;
};

/// Whether a packet waits for all before it in its queue to end, or only for them to start.
enum class Order : uint8_t { kAfterStarts, kAfterEnds };

/// Holds up its queue until both signals are zero. Any of the three signals may be null.
Packet barrier_packet(Order order, std::array<hsa_signal_t, 2> awaited, hsa_signal_t completion);

/// Refuses a launch that the GPU would answer by stopping the queue, or by running it wrongly.
/// `stack_bytes` is GANTRY_GPU_STACK_SIZE.
base::Status check_dispatch(const gpu::Dispatch& dispatch, const Gpu& gpu, size_t stack_bytes);

/// Lays out the explicit and implicit arguments of a checked launch.
void write_arguments(const gpu::Dispatch& dispatch, const hsa_queue_t* queue, std::byte* arguments);

Packet dispatch_packet(Order order, const gpu::Dispatch& dispatch, size_t stack_bytes,
                       std::byte* arguments, hsa_signal_t completion);

inline const LoadedKernel& kernel_of(const gpu::Dispatch& dispatch) {
  return *static_cast<const LoadedKernel*>(dispatch.kernel->function.handle);
}

}  // namespace gantry::hsa
