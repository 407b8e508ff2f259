// The memory that the fake ROCr knows of, and who may touch it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hsa/agents.h"

namespace gantry::fake::hsa {

struct Block {
  uintptr_t base;
  size_t bytes;
  Pool* pool;
  bool is_variable = false;          ///< Part of an executable, and so not the caller's to free.
  bool is_locked = false;            ///< The program's own pages.
  std::vector<const Agent*> guests;  ///< From hsa_amd_agents_allow_access.

  bool admits(const Agent& agent) const;
};

/// The block that holds `address`, as it is now.
std::optional<Block> find_block(uintptr_t address);

/// Rejects a range that does not lie within one block which `gpu` may touch.
Block require_access(const Agent& gpu, uintptr_t address, size_t bytes, const char* what);

void add_variable(const Agent& gpu, uintptr_t address, size_t bytes);
void remove_variable(uintptr_t address);

}  // namespace gantry::fake::hsa
