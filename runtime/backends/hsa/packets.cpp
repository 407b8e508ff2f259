#include "backends/hsa/packets.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "backends/gpu/stack_size.h"
#include "base/diagnostics.h"

namespace gantry::hsa {
namespace {

using base::Status;

/// The hardware counts the stacks of a wave's threads in 13 bits of KiB.
constexpr uint64_t kMostStackBytesOfWave = ((1 << 13) - 1) << 10;

uint16_t header(hsa_packet_type_t type, Order order, hsa_fence_scope_t scope) {
  return type << HSA_PACKET_HEADER_TYPE |
         (order == Order::kAfterEnds ? 1 : 0) << HSA_PACKET_HEADER_BARRIER |
         scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

uint16_t dimensions_of(const gpu::Geometry& geometry) {
  if (geometry.teams[2] > 1 || geometry.threads[2] > 1) return 3;
  return geometry.teams[1] > 1 || geometry.threads[1] > 1 ? 2 : 1;
}

/// A kernel with a dynamic stack has its own frame, and the setting is for what it calls.
uint64_t private_bytes_of(const KernelMetadata& kernel, size_t stack_bytes) {
  if (!kernel.has_dynamic_stack) return kernel.private_bytes;
  return gpu::amd_stack_bytes(kernel.private_bytes, std::min<uint64_t>(stack_bytes, UINT32_MAX));
}

Status check_geometry(const gpu::Geometry& geometry, const KernelMetadata& kernel, const Gpu& gpu) {
  const auto& [x, y, z] = geometry.threads;
  const uint32_t most = kernel.most_threads;
  if (std::max({x, y, z}) > most || x * y * z > most) {
    return Status::error(base::format(
        "a team of %u x %u x %u threads is more than the %u that the kernel was compiled for", x, y,
        z, most));
  }
  for (size_t i = 0; i < geometry.teams.size(); ++i) {
    if (uint64_t{geometry.teams[i]} * geometry.threads[i] <= gpu.most_grid_threads) continue;
    return Status::error(
        base::format("%u teams of %u threads are more than the GPU's %u threads in one dimension",
                     geometry.teams[i], geometry.threads[i], gpu.most_grid_threads));
  }
  return {};
}

Status check_memory(const gpu::Dispatch& dispatch, const Gpu& gpu, size_t stack_bytes) {
  const KernelMetadata& kernel = kernel_of(dispatch).metadata;
  if (uint64_t{kernel.shared_bytes} + dispatch.dynamic_shared_bytes >
      gpu.compute_unit.shared_bytes) {
    return Status::error(base::format(
        "a team needs %u bytes of static and %u of dynamic shared memory, and the GPU has %u",
        kernel.shared_bytes, dispatch.dynamic_shared_bytes, gpu.compute_unit.shared_bytes));
  }
  const uint64_t private_bytes = private_bytes_of(kernel, stack_bytes);
  const uint64_t most = kMostStackBytesOfWave / kernel.wave_size;
  if (private_bytes <= most) return {};
  return Status::error(base::format(
      "each thread needs a stack of %lu bytes, and the GPU allows %lu; %s", private_bytes, most,
      kernel.private_bytes > most ? "use smaller local variables"
                                  : "set GANTRY_GPU_STACK_SIZE lower"));
}

}  // namespace

// One that only waits needs no fence, since the kernel behind it has its own.
Packet barrier_packet(Order order, std::array<hsa_signal_t, 2> awaited, hsa_signal_t completion) {
  const hsa_fence_scope_t scope =
      completion.handle == 0 ? HSA_FENCE_SCOPE_NONE : HSA_FENCE_SCOPE_SYSTEM;
  return std::bit_cast<Packet>(
      hsa_barrier_and_packet_t{.header = header(HSA_PACKET_TYPE_BARRIER_AND, order, scope),
                               .dep_signal = {awaited[0], awaited[1]},
                               .completion_signal = completion});
}

Status check_dispatch(const gpu::Dispatch& dispatch, const Gpu& gpu, size_t stack_bytes) {
  const KernelMetadata& kernel = kernel_of(dispatch).metadata;
  const auto fits_word = [](const Slot& slot) { return slot.bytes <= sizeof(base::Word); };
  if (dispatch.arguments.size() != kernel.parameters.size() ||
      !std::ranges::all_of(kernel.parameters, fits_word)) {
    return Status::error(base::format(
        "the kernel's %zu parameters do not match the %zu words that it is passed; compile the "
        "host and device code together",
        kernel.parameters.size(), dispatch.arguments.size()));
  }
  Status status = check_geometry(dispatch.geometry, kernel, gpu);
  return status.ok() ? check_memory(dispatch, gpu, stack_bytes) : std::move(status);
}

// Host and GPU are little-endian, so a narrow slot takes the first bytes of its value.
void write_arguments(const gpu::Dispatch& dispatch, const hsa_queue_t* queue,
                     std::byte* arguments) {
  const KernelMetadata& kernel = kernel_of(dispatch).metadata;
  std::fill_n(arguments, kernel.argument_bytes, std::byte{});
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Slot& slot = kernel.parameters[i];
    std::memcpy(arguments + slot.offset, &dispatch.arguments[i], slot.bytes);
  }
  const auto& [teams, threads] = dispatch.geometry;
  const std::array<uint64_t, kImplicitCount> values{teams[0],
                                                    teams[1],
                                                    teams[2],
                                                    threads[0],
                                                    threads[1],
                                                    threads[2],
                                                    dimensions_of(dispatch.geometry),
                                                    dispatch.dynamic_shared_bytes,
                                                    reinterpret_cast<uintptr_t>(queue)};
  for (const auto& [kind, slot] : kernel.implicit_arguments) {
    std::memcpy(arguments + slot.offset, &values[static_cast<size_t>(kind)], slot.bytes);
  }
}

// The fences have system scope, because the host or a copy engine may come before and after.
Packet dispatch_packet(Order order, const gpu::Dispatch& dispatch, size_t stack_bytes,
                       std::byte* arguments, hsa_signal_t completion) {
  const LoadedKernel& kernel = kernel_of(dispatch);
  const auto& [teams, threads] = dispatch.geometry;
  return std::bit_cast<Packet>(hsa_kernel_dispatch_packet_t{
      .header = header(HSA_PACKET_TYPE_KERNEL_DISPATCH, order, HSA_FENCE_SCOPE_SYSTEM),
      .setup = static_cast<uint16_t>(dimensions_of(dispatch.geometry)
                                     << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS),
      .workgroup_size_x = static_cast<uint16_t>(threads[0]),
      .workgroup_size_y = static_cast<uint16_t>(threads[1]),
      .workgroup_size_z = static_cast<uint16_t>(threads[2]),
      .grid_size_x = teams[0] * threads[0],
      .grid_size_y = teams[1] * threads[1],
      .grid_size_z = teams[2] * threads[2],
      .private_segment_size = static_cast<uint32_t>(private_bytes_of(kernel.metadata, stack_bytes)),
      .group_segment_size = kernel.metadata.shared_bytes + dispatch.dynamic_shared_bytes,
      .kernel_object = kernel.descriptor,
      .kernarg_address = arguments,
      .completion_signal = completion});
}

}  // namespace gantry::hsa
