// The blocks of all simulated devices. The caller holds tables_lock().
#pragma once

#include <deque>
#include <map>
#include <memory>

#include "base/function_ref.h"
#include "checker/shadow/block.h"

namespace gantry::check {

/// It puts room between blocks and keeps freed ones for a while, so that a wrong address still
/// tells which block was meant.
class Memory {
 public:
  /// An unchecked block. Null if there is no room.
  Block* allocate(size_t bytes, size_t alignment);
  void free(Block& block);

  /// Adds a variable of an image.
  void add(int device, const Object& object);

  /// The block, live or not, that `address` is in or near. Null if there is none.
  std::shared_ptr<Block> find(uintptr_t address) const;

  /// Notes a block's host_address. It takes over the cells of an earlier mapping of the same data,
  /// if what used that may be unordered with what comes next.
  void add_mapping(Block& block);

  /// Visits the mappings that begin in these bytes of the host, and forgets their host_address.
  void take_mappings(uintptr_t host, size_t bytes, base::FunctionRef<void(Block&)> visit);

  /// The mapping that holds this address of the host, if it is the last to begin before it.
  Block* find_live(int device, uintptr_t host) const;

  /// A mapping of this address of the host: a live one, or else the newest. It is slow.
  const Block* find_by_host(int device, uintptr_t host) const;

  /// Lets kernels use these bytes of the host unmapped, until take_mappings() takes them.
  void allow(uintptr_t host, size_t bytes);
  bool is_allowed(uintptr_t host) const;

  const BlockMap<std::shared_ptr<Block>>& blocks() const { return blocks_; }

 private:
  void forget_oldest();

  BlockMap<std::shared_ptr<Block>> blocks_;
  std::multimap<uintptr_t, Block*> by_host_;
  std::map<uintptr_t, uintptr_t> allowed_;  ///< Disjoint ranges: the end, by the beginning.
  std::deque<Block*> freed_;                ///< Oldest first.
  size_t live_ = 0;
};

}  // namespace gantry::check
