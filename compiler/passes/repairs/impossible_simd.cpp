// The optimiser warns of each `simd` that it cannot obey. A GPU's thread has no lanes of its own,
// and in a combined construct Clang also marks the loop that forks a team's threads.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

void forget_simd(BasicBlock& latch) {
  MDNode* loop = latch.getTerminator()->getMetadata(LLVMContext::MD_loop);
  if (loop != nullptr && findOptionMDForLoopID(loop, "llvm.loop.vectorize.enable") != nullptr)
    latch.getTerminator()->setMetadata(
        LLVMContext::MD_loop,
        makePostTransformationMetadata(latch.getContext(), loop, {"llvm.loop.vectorize."}, {}));
}

}  // namespace

void impossible_simd(Module& module) {
  if (is_for_gpu(module)) {
    for (Function& function : module) for_each(function, forget_simd);
    return;
  }
  for (CallBase* fork : passes::calls_of(module, "__kmpc_fork_call")) {
    if (!fork->hasMetadata(LLVMContext::MD_access_group)) continue;
    const DominatorTree dominators(*fork->getFunction());
    const LoopInfo loops(dominators);
    if (const Loop* loop = loops.getLoopFor(fork->getParent())) {
      for (BasicBlock* block : loop->blocks()) forget_simd(*block);
    }
  }
}

}  // namespace gantry::repairs
