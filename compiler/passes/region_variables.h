// The variables that Flang hands to a parallel region on a GPU.
#pragma once

#include <llvm/IR/InstrTypes.h>

namespace gantry::passes {

/// Flang passes one struct with their addresses. This passes them one by one, as Clang does, so
/// that what becomes of each can be followed. `fork` calls __kmpc_parallel_60.
void unpack_variables(llvm::CallBase& fork);

}  // namespace gantry::passes
