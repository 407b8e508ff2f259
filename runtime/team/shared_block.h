// Zeroed memory that a team's threads share for one construct.
#pragma once

#include <cstddef>

namespace gantry::team {

struct Member;

/// A block with one user. Null if there is no memory.
void* make_block(size_t bytes, size_t alignment);

/// Each thread of the team calls it at the same construct, and becomes a user of the same block.
/// Null if there is no memory.
void* share_block(Member& self, size_t bytes, size_t alignment);

/// The last user frees the block. It may be null.
void release_block(void* block);

}  // namespace gantry::team
