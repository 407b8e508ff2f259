#include "backends/hsa/memory.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <span>
#include <vector>

#include "base/lock.h"

namespace gantry::hsa {
namespace {

using base::Status;

constinit base::Lock locked_ranges_lock;

/// The end of each range that lock_pages() has left in place, by its start.
std::map<uintptr_t, uintptr_t>& locked_ranges() {
  [[clang::no_destroy]] static std::map<uintptr_t, uintptr_t> ranges;
  return ranges;
}

Status look_up(uintptr_t address, hsa_amd_pointer_info_t& info) {
  info = {.size = sizeof info};
  return rocr.amd_pointer_info(reinterpret_cast<void*>(address), &info, nullptr, nullptr, nullptr);
}

Status allow(std::span<const hsa_agent_t> agents, const void* block) {
  return rocr.amd_agents_allow_access(agents.size(), agents.data(), nullptr, block);
}

Status allow_every_gpu(const Machine& machine, const void* block) {
  std::vector<hsa_agent_t> agents(machine.gpus.size());
  std::ranges::transform(machine.gpus, agents.begin(), &Gpu::agent);
  return allow(agents, block);
}

}  // namespace

Status allocate_block(const Machine& machine, const Gpu& gpu, const Pool& pool, size_t bytes,
                      size_t alignment, uintptr_t& address) {
  const size_t padding = alignment > pool.alignment ? alignment - pool.alignment : 0;
  if (bytes > SIZE_MAX - padding) return Status::error("no address space is that large");
  void* block = nullptr;
  Status status = rocr.amd_memory_pool_allocate(pool.handle, bytes + padding, 0, &block);
  if (!status.ok()) return status;
  if (pool.handle.handle == gpu.host_pool.handle.handle ||
      pool.handle.handle == gpu.argument_pool.handle.handle) {
    status = allow_every_gpu(machine, block);
  }
  if (!status.ok()) {
    rocr.amd_memory_pool_free.unchecked(block);
    return status;
  }
  address = (reinterpret_cast<uintptr_t>(block) + padding) & ~(alignment - 1);
  return {};
}

// A block with a large alignment starts before its address, and ROCr knows where.
Status free_block(uintptr_t address) {
  hsa_amd_pointer_info_t info;
  if (Status status = look_up(address, info); !status.ok()) return status;
  return rocr.amd_memory_pool_free(info.agentBaseAddress);
}

// Memory that others have locked does not count: HIP locks pageable memory for a moment, whenever
// it copies that.
bool is_mapped_for(const Gpu& gpu, uintptr_t address, size_t bytes) {
  hsa_amd_pointer_info_t info{.size = sizeof info};
  uint32_t count = 0;
  hsa_agent_t* agents = nullptr;
  const hsa_status_t code = rocr.amd_pointer_info.unchecked(reinterpret_cast<void*>(address), &info,
                                                            std::malloc, &count, &agents);
  const bool is_for_gpu =
      code == HSA_STATUS_SUCCESS && info.type == HSA_EXT_POINTER_TYPE_HSA &&
      std::ranges::count(std::span(agents, count), gpu.agent.handle, &hsa_agent_t::handle) > 0;
  std::free(agents);
  const uintptr_t offset = address - reinterpret_cast<uintptr_t>(info.agentBaseAddress);
  return is_for_gpu && offset < info.sizeInBytes && bytes <= info.sizeInBytes - offset;
}

Status lock_pages(uintptr_t address, size_t bytes, uintptr_t& on_gpu) {
  void* for_agents = nullptr;
  Status status =
      rocr.amd_memory_lock(reinterpret_cast<void*>(address), bytes, nullptr, 0, &for_agents);
  on_gpu = reinterpret_cast<uintptr_t>(for_agents);
  const std::scoped_lock guard(locked_ranges_lock);
  if (status.ok() && on_gpu == address) locked_ranges()[address] = address + bytes;
  return status;
}

void unlock_pages(uintptr_t address) {
  std::unique_lock guard(locked_ranges_lock);
  locked_ranges().erase(address);
  guard.unlock();
  rocr.amd_memory_unlock.unchecked(reinterpret_cast<void*>(address));
}

bool is_locked_in_place(uintptr_t address, size_t bytes) {
  const std::scoped_lock guard(locked_ranges_lock);
  const auto after = locked_ranges().upper_bound(address);
  return after != locked_ranges().begin() && address + bytes <= std::prev(after)->second;
}

Status find_residence(const Machine& machine, uintptr_t address, Residence& residence) {
  hsa_amd_pointer_info_t info;
  Status status = look_up(address, info);
  if (status.ok() && info.type == HSA_EXT_POINTER_TYPE_HSA) {
    residence = {.gpu = machine.find_gpu(info.agentOwner), .block = info.agentBaseAddress};
  }
  return status;
}

// Each call replaces the block's list of agents, so one for a single peer would shut out another.
Status share_with_peers(const Residence& residence) {
  return allow(residence.gpu->peers, residence.block);
}

}  // namespace gantry::hsa
