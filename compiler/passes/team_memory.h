// Local variables that a team's other threads must reach.
#pragma once

#include <llvm/IR/Instructions.h>

namespace gantry::passes {

/// Replaces a variable of fixed size by a block from __kmpc_alloc_shared, which lasts until its
/// function returns.
void move_to_team_memory(llvm::AllocaInst& variable);

}  // namespace gantry::passes
