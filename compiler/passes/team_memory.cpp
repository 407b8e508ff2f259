#include "compiler/passes/team_memory.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/calls.h"

namespace gantry::passes {

using namespace llvm;

void move_to_team_memory(AllocaInst& variable) {
  constexpr Align kGivenAlignment = Align::Constant<16>();
  Function& function = *variable.getFunction();
  const uint64_t slack = variable.getAlign() > kGivenAlignment ? variable.getAlign().value() : 0;
  // Blocks form a stack, so this one comes first and goes last.
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* source = function.getSubprogram())
    builder.SetCurrentDebugLocation(
        DILocation::get(source->getContext(), source->getLine(), 0, source));
  Value* bytes = builder.getInt64(*variable.getAllocationSize(function.getDataLayout()) + slack);
  CallInst* block = call(builder, "__kmpc_alloc_shared", builder.getPtrTy(), bytes);
  block->addRetAttr(Attribute::getWithAlignment(block->getContext(), kGivenAlignment));
  Value* address = block;
  if (slack != 0) {
    address = builder.CreateIntrinsic(
        Intrinsic::ptrmask, {builder.getPtrTy(), builder.getInt64Ty()},
        {builder.CreatePtrAdd(block, builder.getInt64(slack - 1)), builder.getInt64(-slack)});
  }
  for (BasicBlock& last : function) {
    if (!isa<ReturnInst>(last.getTerminator())) continue;
    builder.SetInsertPoint(last.getTerminator());
    call(builder, "__kmpc_free_shared", builder.getVoidTy(), {block, bytes});
  }

  // On AMD the variable is used through casts to the generic address space.
  for (User* user : to_vector(variable.users())) {
    auto* instruction = cast<Instruction>(user);
    if (isa<AddrSpaceCastInst>(instruction)) instruction->replaceAllUsesWith(address);
    if (isa<AddrSpaceCastInst>(instruction) || instruction->isLifetimeStartOrEnd())
      instruction->eraseFromParent();
  }
  if (variable.getType() == address->getType()) {
    variable.replaceAllUsesWith(address);
  } else {
    for (Use& use : make_early_inc_range(variable.uses())) use.set(address);
  }
  variable.eraseFromParent();
}

}  // namespace gantry::passes
