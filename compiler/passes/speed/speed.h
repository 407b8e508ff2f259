// The passes that make OpenMP's loops as fast as hand-written ones. Each changes only what OpenMP
// leaves open, and leaves unoptimised functions alone.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/passes/repairs.h"

namespace gantry::speed {

/// Runs after the repairs of that stage. GANTRY_SKIP_REPAIRS may name these passes too.
void run(repairs::Stage stage, llvm::Module& module);

/// Returns whether it has changed anything.
bool run_before_vectorizer(llvm::Function& function);

/// A function with this attribute is a team's, in a league whose size the program has left open. So
/// it cannot count on any order among the iterations of its `distribute`.
inline constexpr llvm::StringLiteral kUnorderedAttribute = "gantry-unordered";

void open_reductions(llvm::Module& module);
void lone_teams(llvm::Module& module);
void single_steps(llvm::Module& module);
void lean_kernels(llvm::Module& module);
void restore_nests(llvm::Function& function);

/// Runs a pipeline of LLVM's function passes, such as "sroa,simplifycfg".
void simplify(llvm::Function& function, llvm::StringRef pipeline);

}  // namespace gantry::speed
