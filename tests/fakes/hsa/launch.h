// A kernel dispatch packet, checked against the code object and decoded by it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "backends/gpu/geometry.h"
#include "hsa/executables.h"

namespace gantry::fake::hsa {

/// How a kernel has ended, in the terms in which a GPU reports it.
struct Outcome {
  hsa_status_t queue_error = HSA_STATUS_SUCCESS;
  std::optional<uint64_t> bad_address;

  bool has_failed() const { return queue_error != HSA_STATUS_SUCCESS || bad_address; }
};

class Launch {
 public:
  /// Rejects a packet that is wrong for its kernel, or for `gpu` and its `queue`.
  Launch(const hsa_kernel_dispatch_packet_t& packet, const Agent& gpu, const hsa_queue_t& queue);

  /// Returns when the kernel has ended. Call it once.
  Outcome run() const;

 private:
  void decode_geometry();
  void check_segments() const;
  void decode_arguments(const hsa_queue_t& queue);
  uint64_t expected_value(const Argument& argument, const hsa_queue_t& queue) const;
  std::span<const std::byte> arguments_now() const;

  const KernelRecord& record() const { return kernel_.record; }
  uint32_t dynamic_group_bytes() const { return packet_.group_segment_size - record().group_bytes; }

  hsa_kernel_dispatch_packet_t packet_;
  const Agent& gpu_;
  const Kernel& kernel_;
  gpu::Geometry geometry_{};
  std::vector<std::byte> arguments_at_first_;
  std::vector<uint64_t> words_;  ///< The explicit arguments.
};

}  // namespace gantry::fake::hsa
