// A GPU's thread has no lanes of its own, so the optimiser cannot obey `simd` there, and warns of
// each.
#include <llvm/Analysis/LoopInfo.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void simd_on_a_gpu(Module& module) {
  if (!is_for_gpu(module)) return;
  for (Function& function : module) {
    for (BasicBlock& block : function) {
      MDNode* loop = block.getTerminator()->getMetadata(LLVMContext::MD_loop);
      if (loop != nullptr && findOptionMDForLoopID(loop, "llvm.loop.vectorize.enable") != nullptr)
        block.getTerminator()->setMetadata(
            LLVMContext::MD_loop, makePostTransformationMetadata(module.getContext(), loop,
                                                                 {"llvm.loop.vectorize."}, {}));
    }
  }
}

}  // namespace gantry::repairs
