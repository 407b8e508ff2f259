// Finding and making calls, above all those of the OpenMP runtime.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace gantry::passes {

/// The direct calls of `function`, which may be null.
inline llvm::SmallVector<llvm::CallBase*> calls_of(llvm::Function* function) {
  llvm::SmallVector<llvm::CallBase*> calls;
  if (function == nullptr) return calls;
  for (llvm::Use& use : function->uses()) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    if (call != nullptr && call->isCallee(&use)) calls.push_back(call);
  }
  return calls;
}

inline llvm::SmallVector<llvm::CallBase*> calls_of(llvm::Module& module, llvm::StringRef name) {
  return calls_of(module.getFunction(name));
}

/// The annotations of local variables whose text begins with `start`.
inline llvm::SmallVector<llvm::CallBase*> annotations(llvm::Module& module, llvm::StringRef start) {
  llvm::SmallVector<llvm::CallBase*> found;
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::var_annotation) continue;
    for (llvm::CallBase* annotation : calls_of(&function)) {
      llvm::StringRef text;
      if (getConstantStringInfo(annotation->getArgOperand(1), text) && text.starts_with(start))
        found.push_back(annotation);
    }
  }
  return found;
}

/// The name of what `value` calls directly, or nothing.
inline llvm::StringRef callee_name(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
  return call != nullptr ? call->getCalledOperand()->getName() : "";
}

/// Calls the function `name`, and declares it if need be.
inline llvm::CallInst* call(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* made = builder.CreateCall(
      module.getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)), arguments);
  made->setDoesNotThrow();
  return made;
}

/// A new local variable of the builder's function, as a generic pointer.
inline llvm::Value* make_local(llvm::IRBuilder<>& builder, llvm::Type* type,
                               llvm::Align alignment = {}) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::IRBuilder<> at_entry(&entry, entry.begin());
  llvm::AllocaInst* variable = at_entry.CreateAlloca(type);
  variable->setAlignment(std::max(variable->getAlign(), alignment));
  return builder.CreateAddrSpaceCast(variable, builder.getPtrTy());
}

}  // namespace gantry::passes
