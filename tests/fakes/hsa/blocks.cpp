#include "hsa/blocks.h"

#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

#include "common/program.h"

namespace gantry::fake::hsa {
namespace {

/// New memory is not zero. Only the start of a large block shows it, to save time.
constexpr int kLitter = 0xa5;
constexpr size_t kMostLitter = 256 << 10;

std::mutex mutex;
[[clang::no_destroy]] std::map<uintptr_t, Block> blocks;

size_t whole_pages(size_t bytes) { return (bytes + kPage - 1) / kPage * kPage; }

/// Between pages that fault, and never aligned to more than one page.
void* map_guarded(size_t bytes) {
  auto* area = static_cast<char*>(mmap(nullptr, bytes + 3 * kPage, PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (area == MAP_FAILED) return nullptr;
  const bool starts_odd = reinterpret_cast<uintptr_t>(area) / kPage % 2 != 0;
  munmap(starts_odd ? area : area + bytes + 2 * kPage, kPage);
  char* block = area + (starts_odd ? 2 : 1) * kPage;
  mprotect(block, bytes, PROT_READ | PROT_WRITE);
  return std::memset(block, kLitter, std::min(bytes, kMostLitter));
}

Block& block_at(const void* base, const char* function) {
  const auto found = blocks.find(reinterpret_cast<uintptr_t>(base));
  if (found == blocks.end()) reject("%s: %p is not the start of a live block", function, base);
  return found->second;
}

}  // namespace

bool Block::admits(const Agent& agent) const {
  return access_to(*pool, agent) == HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT ||
         std::ranges::count(guests, &agent) > 0;
}

std::optional<Block> find_block(uintptr_t address) {
  const std::scoped_lock guard(mutex);
  const auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return std::nullopt;
  const Block& block = std::prev(after)->second;
  return address - block.base < block.bytes ? std::optional(block) : std::nullopt;
}

Block require_access(const Agent& gpu, uintptr_t address, size_t bytes, const char* what) {
  const std::optional<Block> block = find_block(address);
  if (!block || bytes > block->base + block->bytes - address) {
    reject("%s: the %zu bytes at %#lx are not within a block of ROCr's", what, bytes, address);
  }
  if (!block->admits(gpu)) reject("%s: GPU %d has no access to %#lx", what, gpu.index, address);
  return *block;
}

void add_variable(const Agent& gpu, uintptr_t address, size_t bytes) {
  Pool* pool =
      *std::ranges::find(gpu.pools, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, &Pool::flags);
  const std::scoped_lock guard(mutex);
  blocks[address] = {.base = address, .bytes = bytes, .pool = pool, .is_variable = true};
}

void remove_variable(uintptr_t address) {
  const std::scoped_lock guard(mutex);
  blocks.erase(address);
}

}  // namespace gantry::fake::hsa

using namespace gantry::fake::hsa;

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
                                          uint32_t flags, void** ptr) {
  if (const hsa_status_t error = enter(__func__)) return error;
  Pool& pool = Handles<Pool>::find(memory_pool.handle, __func__);
  require(pool.segment == HSA_AMD_SEGMENT_GLOBAL, __func__, "the pool does not allocate");
  require(size > 0 && flags == 0 && ptr != nullptr, __func__, "an argument is invalid");
  if (size > pool.bytes) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  const std::scoped_lock guard(mutex);
  *ptr = whole_pages(size) <= pool.bytes - pool.used ? map_guarded(whole_pages(size)) : nullptr;
  if (*ptr == nullptr) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  pool.used += whole_pages(size);
  const auto base = reinterpret_cast<uintptr_t>(*ptr);
  blocks[base] = {.base = base, .bytes = size, .pool = &pool};
  gantry::fake::set_reachable(base, size, true);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void* ptr) {
  if (const hsa_status_t error = enter(__func__)) return error;
  const std::scoped_lock guard(mutex);
  const Block block = block_at(ptr, __func__);
  require(!block.is_variable && !block.is_locked, __func__, "the memory is not from a pool");
  gantry::fake::set_reachable(block.base, block.bytes, false);
  block.pool->used -= whole_pages(block.bytes);
  munmap(static_cast<char*>(ptr) - kPage, whole_pages(block.bytes) + 2 * kPage);
  blocks.erase(block.base);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock(void* host_ptr, size_t size, hsa_agent_t* agents, int num_agent,
                                 void** agent_ptr) {
  if (const hsa_status_t error = enter(__func__)) return error;
  require(agents == nullptr && num_agent == 0, __func__, "the fake locks only for every agent");
  const auto base = reinterpret_cast<uintptr_t>(host_ptr);
  require(!find_block(base) && !find_block(base + size - 1), __func__, "the memory is known");
  const std::vector<Agent*>& all = gantry::fake::hsa::agents();
  auto* host_pool = (*std::ranges::find_if(all, [](const Agent* one) {
                      return !one->pools.empty();
                    }))->pools.front();
  const std::scoped_lock guard(mutex);
  blocks[base] = {.base = base,
                  .bytes = size,
                  .pool = host_pool,
                  .is_locked = true,
                  .guests = {all.begin(), all.end()}};
  gantry::fake::set_reachable(base, size, true);
  *agent_ptr = host_ptr;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_unlock(void* host_ptr) {
  if (const hsa_status_t error = enter(__func__)) return error;
  const std::scoped_lock guard(mutex);
  const Block block = block_at(host_ptr, __func__);
  require(block.is_locked, __func__, "the memory is not locked");
  gantry::fake::set_reachable(block.base, block.bytes, false);
  blocks.erase(block.base);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t num_agents, const hsa_agent_t* agents,
                                         const uint32_t* flags, const void* ptr) {
  if (const hsa_status_t error = enter(__func__)) return error;
  require(num_agents > 0 && agents != nullptr && flags == nullptr, __func__,
          "an argument is invalid");
  const std::scoped_lock guard(mutex);
  Block& block = block_at(ptr, __func__);
  block.guests.clear();
  for (const hsa_agent_t handle : std::span(agents, num_agents)) {
    const Agent& agent = Handles<Agent>::find(handle.handle, __func__);
    require(access_to(*block.pool, agent) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED, __func__,
            "an agent can never access the pool");
    block.guests.push_back(&agent);
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_pointer_info(const void* ptr, hsa_amd_pointer_info_t* info,
                                  void* (*alloc)(size_t), uint32_t* num_agents_accessible,
                                  hsa_agent_t** accessible) {
  if (const hsa_status_t error = enter(__func__)) return error;
  require(ptr != nullptr && info != nullptr && info->size == sizeof *info, __func__,
          "an argument is invalid, or the structure's size is not set");
  const std::optional<Block> block = find_block(reinterpret_cast<uintptr_t>(ptr));
  if (!block) {
    info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
    return HSA_STATUS_SUCCESS;
  }
  auto* base = reinterpret_cast<void*>(block->base);
  *info = {.size = sizeof *info,
           .type = block->is_locked ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA,
           .agentBaseAddress = base,
           .hostBaseAddress = block->pool->owner->is_gpu() ? nullptr : base,
           .sizeInBytes = block->bytes,
           .agentOwner = block->pool->owner->handle(),
           .global_flags = block->pool->flags};
  if (alloc == nullptr || num_agents_accessible == nullptr || accessible == nullptr) {
    return HSA_STATUS_SUCCESS;
  }
  *accessible = static_cast<hsa_agent_t*>(alloc(agents().size() * sizeof(hsa_agent_t)));
  *num_agents_accessible = 0;
  for (const Agent* agent : agents()) {
    if (block->admits(*agent)) (*accessible)[(*num_agents_accessible)++] = agent->handle();
  }
  return HSA_STATUS_SUCCESS;
}
