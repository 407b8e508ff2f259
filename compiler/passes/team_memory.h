// Local variables that a team's other threads must reach.
#pragma once

#include <llvm/IR/Instructions.h>

namespace gantry::passes {

/// Replaces a variable by a block that the team can reach, and that lasts until its function
/// returns.
void move_to_team_memory(llvm::AllocaInst& variable);

enum class When : uint8_t { kAlways, kIfLarge };

/// The same for an array of run-time length. It leaves alone what C's alloca makes in a loop.
void move_to_heap(llvm::AllocaInst& array, When when);

}  // namespace gantry::passes
