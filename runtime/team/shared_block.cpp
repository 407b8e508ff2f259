#include "team/shared_block.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "team/team.h"

namespace gantry::team {
namespace {

/// Comes just before a block.
struct Header {
  void* allocation;
  std::atomic<uint32_t> users = 1;
};

Header& header_of(void* block) { return static_cast<Header*>(block)[-1]; }

}  // namespace

// From calloc, so that the pages of a large block cost nothing until they are touched.
void* make_block(size_t bytes, size_t alignment) {
  alignment = std::max(alignment, alignof(std::max_align_t));
  size_t room = 0;
  if (__builtin_add_overflow(bytes, alignment + sizeof(Header), &room)) return nullptr;
  void* allocation = std::calloc(1, room);
  if (allocation == nullptr) return nullptr;
  void* block = static_cast<Header*>(allocation) + 1;
  std::align(alignment, bytes, block, room);
  new (&header_of(block)) Header{.allocation = allocation};
  return block;
}

// The threads only meet in a loop slot, and leave it at once: the construct may contain more loops
// than there are slots. The slot is a user until the last of them has come.
void* share_block(Member& self, size_t bytes, size_t alignment) {
  LoopSlot* slot = self.team().size() > 1 ? self.progress.enter(self) : nullptr;
  if (slot == nullptr) return make_block(bytes, alignment);
  void* block = slot->block.load();
  if (block == nullptr) {
    void* made = make_block(bytes, alignment);
    if (slot->block.compare_exchange_strong(block, made)) {
      block = made;
    } else {
      release_block(made);
    }
  }
  if (block != nullptr) header_of(block).users.fetch_add(1);
  if (slot->block_takers.fetch_add(1) + 1 == self.team().size()) {
    release_block(slot->block.exchange(nullptr));
  }
  self.progress.leave(self);
  return block;
}

void release_block(void* block) {
  if (block != nullptr && header_of(block).users.fetch_sub(1) == 1) {
    std::free(header_of(block).allocation);
  }
}

}  // namespace gantry::team
