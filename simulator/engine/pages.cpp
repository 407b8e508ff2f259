#include "simulator/engine/pages.h"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>

#include "base/diagnostics.h"
#include "base/os.h"

namespace gantry::sim {

constinit std::array<std::atomic<pages::Leaf*>, size_t{1} << 16> pages::leaves{};

namespace {

// It takes no lock, so a fork finds none held.
pages::Leaf& leaf_for(uintptr_t address) {
  std::atomic<pages::Leaf*>& slot = pages::leaves[address / pages::kLeafSpan];
  pages::Leaf* leaf = slot.load();
  if (leaf != nullptr) return *leaf;
  auto* made = static_cast<pages::Leaf*>(std::calloc(1, sizeof(pages::Leaf)));
  if (made == nullptr) base::fail("out of memory for the simulator's table of pages");
  if (slot.compare_exchange_strong(leaf, made)) return *made;
  std::free(made);
  return *leaf;
}

}  // namespace

void gantry_sim_set_owner(const void* begin, size_t bytes, Owner owner) {
  constexpr uintptr_t kEnd = pages::leaves.size() * pages::kLeafSpan;
  const uintptr_t first = std::min(reinterpret_cast<uintptr_t>(begin), kEnd);
  const uintptr_t end = first + std::min(bytes, kEnd - first);
  // Relaxed, for the reason at owner_of().
  for (uintptr_t page = first & -kPageBytes; page < end; page += kPageBytes)
    leaf_for(page)[page % pages::kLeafSpan / kPageBytes].store(owner, std::memory_order_relaxed);
}

void* gantry_sim_allocate(size_t bytes, size_t alignment, Owner owner) {
  if (bytes > PTRDIFF_MAX) return nullptr;
  const size_t whole = (std::max<size_t>(bytes, 1) + kPageBytes - 1) & -kPageBytes;
  void* block = base::allocate_aligned(whole, std::max(alignment, kPageBytes));
  if (block != nullptr) gantry_sim_set_owner(block, whole, owner);
  return block;
}

void gantry_sim_free(void* block) {
  gantry_sim_set_owner(block, malloc_usable_size(block) & -kPageBytes, Owner::kHost);
  std::free(block);
}

}  // namespace gantry::sim
