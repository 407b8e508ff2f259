// The rows into which restore_nests splits a collapsed loop.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace gantry::speed {

/// The inner loop of a split. It may be given a shorter length, and the row then goes on in the
/// next pass.
struct Row {
  llvm::PHINode* done;  ///< Iterations so far, in the loop's header.
  llvm::Instruction* length;
};

struct Analyses {
  explicit Analyses(llvm::Function& function)
      : dominators(function),
        loops(dominators),
        assumptions(function),
        facts(function.getParent()->getTargetTriple()),
        library(facts),
        evolution(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::AssumptionCache assumptions;
  llvm::TargetLibraryInfoImpl facts;
  llvm::TargetLibraryInfo library;
  llvm::ScalarEvolution evolution;
};

/// The optimiser has forgotten that 32-bit subscripts do not overflow, so it would extend each in
/// every iteration. They are counted in 64 bits instead, and a row in which one would wrap
/// around goes on by single iterations.
void widen_subscripts(const Row& row);

}  // namespace gantry::speed
