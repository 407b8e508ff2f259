#include "hsa/launch.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "hsa/blocks.h"

namespace gantry::fake::hsa {
namespace {

constexpr const char* kPacket = "a dispatch packet";
constexpr uint64_t kLeastArgumentAlignment = 16;
constexpr uint64_t kMostScratchOfWave = 8191 * 1024;

/// The engine's report is only traced, since a GPU would say nothing of the kind.
Outcome classify(const char* report) {
  trace("the engine says: %s", report);
  constexpr const char* kBeforeAddress = "invalid address ";
  if (const char* found = std::strstr(report, kBeforeAddress)) {
    return {.bad_address = std::strtoull(found + std::strlen(kBeforeAddress), nullptr, 0)};
  }
  if (std::strstr(report, "wild or misaligned") || std::strstr(report, "overflowed its stack")) {
    return {.queue_error = static_cast<hsa_status_t>(HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION)};
  }
  return {.queue_error = HSA_STATUS_ERROR_EXCEPTION};
}

}  // namespace

Launch::Launch(const hsa_kernel_dispatch_packet_t& packet, const Agent& gpu,
               const hsa_queue_t& queue)
    : packet_(packet), gpu_(gpu), kernel_(Handles<Kernel>::find(packet.kernel_object, kPacket)) {
  require(kernel_.executable->gpu == &gpu, kPacket, "its kernel is loaded on another GPU");
  require(packet.reserved0 == 0 && packet.reserved2 == 0, kPacket, "a reserved field is not zero");
  decode_geometry();
  check_segments();
  decode_arguments(queue);
  ++kernel_.executable->launches;
  const auto& [teams, threads] = geometry_;
  trace(
      "GPU %d runs %s: teams %ux%ux%u, threads %ux%ux%u, wave %u, dynamic LDS %u, dynamic stack %u",
      gpu.index, record().name.c_str(), teams[0], teams[1], teams[2], threads[0], threads[1],
      threads[2], record().wave_size, dynamic_group_bytes(),
      packet.private_segment_size - record().private_bytes);
}

void Launch::decode_geometry() {
  const gpu::Extent grid{packet_.grid_size_x, packet_.grid_size_y, packet_.grid_size_z};
  geometry_.threads = {packet_.workgroup_size_x, packet_.workgroup_size_y,
                       packet_.workgroup_size_z};
  require(packet_.setup >= 1 && packet_.setup <= 3, kPacket, "its number of dimensions is wrong");
  uint64_t team_size = 1;
  for (size_t i = 0; i < grid.size(); ++i) {
    const uint32_t threads = geometry_.threads[i];
    require(threads > 0 && grid[i] >= threads, kPacket, "its grid is smaller than a work-group");
    require(grid[i] % threads == 0, kPacket, "OpenMP kernels need whole work-groups");
    require(i < packet_.setup || grid[i] == 1, kPacket, "an unused dimension is not 1");
    geometry_.teams[i] = grid[i] / threads;
    team_size *= threads;
  }
  require(team_size <= record().most_threads, kPacket,
          "its work-group is too large for the kernel");
}

void Launch::check_segments() const {
  require(packet_.group_segment_size >= record().group_bytes, kPacket, "it has too little LDS");
  require(packet_.group_segment_size <= kLdsBytes, kPacket, "it has more LDS than the GPU");
  const uint64_t stack = packet_.private_segment_size;
  require(stack >= record().private_bytes, kPacket, "its private segment is too small");
  require(!record().has_dynamic_stack || stack > record().private_bytes, kPacket,
          "its private segment has no room for the dynamic stack");
  require(stack * record().wave_size <= kMostScratchOfWave, kPacket,
          "its private segment is larger than a wave can address");
}

std::span<const std::byte> Launch::arguments_now() const {
  if (record().argument_bytes == 0) return {};
  const auto address = reinterpret_cast<uintptr_t>(packet_.kernarg_address);
  const Block block =
      require_access(gpu_, address, record().argument_bytes, "a kernel's arguments");
  require((block.pool->flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT) != 0, kPacket,
          "its arguments are not from a pool for arguments");
  require(address % std::max(kLeastArgumentAlignment, record().argument_alignment) == 0, kPacket,
          "its arguments are not aligned");
  return {static_cast<const std::byte*>(packet_.kernarg_address), record().argument_bytes};
}

void Launch::decode_arguments(const hsa_queue_t& queue) {
  const std::span<const std::byte> bytes = arguments_now();
  arguments_at_first_.assign(bytes.begin(), bytes.end());
  for (const Argument& argument : record().arguments) {
    uint64_t value = 0;
    require(argument.bytes <= sizeof value, kPacket, "the fake passes only words to a kernel");
    std::memcpy(&value, &bytes[argument.offset], argument.bytes);
    if (!argument.kind.starts_with("hidden_")) {
      words_.push_back(value);
      const std::optional<Block> block = find_block(value);
      require(!block || block->pool->owner->is_gpu() || block->admits(gpu_), kPacket,
              "an argument points to host memory that the GPU has not been given access to");
    } else if (const uint64_t expected = expected_value(argument, queue); value != expected) {
      reject("%s: %s is %lu and not %lu", kPacket, argument.kind.c_str(), value, expected);
    }
  }
}

uint64_t Launch::expected_value(const Argument& argument, const hsa_queue_t& queue) const {
  const std::string_view kind = argument.kind;
  if (kind.starts_with("hidden_block_count_")) return geometry_.teams.at(kind.back() - 'x');
  if (kind.starts_with("hidden_group_size_")) return geometry_.threads.at(kind.back() - 'x');
  if (kind == "hidden_grid_dims") return packet_.setup;
  if (kind == "hidden_dynamic_lds_size") return dynamic_group_bytes();
  if (kind == "hidden_queue_ptr") return reinterpret_cast<uintptr_t>(&queue);
  return 0;
}

// A real kernel reads its arguments whenever it needs them.
Outcome Launch::run() const {
  const Provision provision{.dynamic_shared_bytes = dynamic_group_bytes(),
                            .stack_bytes = packet_.private_segment_size - record().private_bytes,
                            .reaches_host_memory = gpu_.has_xnack_on()};
  const base::Status status =
      kernel_.executable->program->run(record().name.c_str(), geometry_, provision, words_);
  require(std::ranges::equal(arguments_now(), arguments_at_first_), kPacket,
          "its arguments were changed before the kernel had ended");
  --kernel_.executable->launches;
  return status.ok() ? Outcome{} : classify(status.reason());
}

}  // namespace gantry::fake::hsa
