// An `inline` or template variable that is `declare target` has one copy in each library's image,
// where the host has one in all. So code reaches it through a pointer, which the runtime points at
// the first copy.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "abi/offload.h"
#include "compiler/passes/calls.h"
#include "compiler/passes/compilation.h"
#include "compiler/passes/repairs.h"

namespace gantry::repairs {

using namespace llvm;

void inline_variables(Module& module) {
  if (!passes::find_attribute(module, passes::kHostIrAttribute).isValid()) return;
  // appendToUsed replaces a global, so the list has none that could be gone.
  const auto is_odr = [](const GlobalVariable* one) {
    return one->hasLinkOnceODRLinkage() || one->hasWeakODRLinkage();
  };
  for (GlobalVariable* variable : filter_to_vector(make_pointer_range(module.globals()), is_odr)) {
    const bool is_programs = !variable->getName().starts_with("__") &&
                             !variable->getName().starts_with(".") &&
                             !variable->getName().starts_with("_ZG") &&
                             !variable->getName().ends_with("_decl_tgt_ref_ptr");
    if (!is_programs || variable->isConstant() || !variable->hasProtectedVisibility()) continue;
    convertUsersOfConstantsToInstructions(variable);
    auto* pointer = new GlobalVariable(module, variable->getType(), /*isConstant=*/false,
                                       GlobalValue::WeakODRLinkage, variable,
                                       abi::kPointerPrefix + variable->getName(), nullptr,
                                       GlobalValue::NotThreadLocal, std::nullopt,
                                       /*isExternallyInitialized=*/true);
    pointer->setVisibility(GlobalValue::ProtectedVisibility);
    appendToUsed(module, pointer);
    DenseMap<Function*, Value*> loaded;
    for (Use& use : make_early_inc_range(variable->uses())) {
      auto* user = dyn_cast<Instruction>(use.getUser());
      if (user == nullptr) continue;
      Value*& address = loaded[user->getFunction()];
      BasicBlock& entry = user->getFunction()->getEntryBlock();
      if (address == nullptr)
        address = IRBuilder<>(&entry, entry.begin()).CreateLoad(variable->getType(), pointer);
      use.set(address);
    }
  }
}

}  // namespace gantry::repairs
