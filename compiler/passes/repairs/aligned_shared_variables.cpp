// A variable that a GPU's threads may share comes from the runtime, and Clang passes on only its
// size. The runtime takes the alignment from the size, so the size is rounded up to it. The front
// end's plugin notes an alignment that a declaration asks for.
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

namespace {

Align alignment_for(CallBase& block, uint64_t bytes) {
  constexpr Align kWidestType = Align::Constant<64>();
  Align alignment = commonAlignment(kWidestType, bytes);
  for (const User* user : block.users()) {
    StringRef text;
    uint64_t asked = 0;
    if (passes::callee_name(user).starts_with("llvm.var.annotation") &&
        getConstantStringInfo(user->getOperand(1), text) &&
        text.consume_front(passes::kAlignmentAnnotation) && !text.getAsInteger(10, asked))
      alignment = std::max(alignment, Align(asked));
  }
  return alignment;
}

}  // namespace

void aligned_shared_variables(Module& module) {
  for (CallBase* block : passes::calls_of(module, "__kmpc_alloc_shared")) {
    auto* size = dyn_cast<ConstantInt>(block->getArgOperand(0));
    if (size == nullptr) continue;
    // Clang claims 16 bytes for any variable, of which a smaller one can make no use.
    const Align claimed =
        std::min(block->getRetAlign().valueOrOne(), Align(bit_ceil(size->getZExtValue())));
    const Align alignment = std::max(alignment_for(*block, size->getZExtValue()), claimed);
    Constant* rounded = ConstantInt::get(size->getType(), alignTo(size->getZExtValue(), alignment));
    block->setArgOperand(0, rounded);
    block->addRetAttr(Attribute::getWithAlignment(module.getContext(), alignment));
    for (User* user : block->users()) {
      if (passes::callee_name(user) == "__kmpc_free_shared") user->setOperand(1, rounded);
    }
  }
  // An annotation would keep its variable in memory.
  for (CallBase* annotation : passes::annotations(module, passes::kAlignmentAnnotation))
    annotation->eraseFromParent();
}

}  // namespace gantry::repairs
