// How much stack a GPU's functions take, as far as their IR tells.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

#include <cstdint>

namespace gantry::passes {

/// An estimate of the frame that the GPU's code generator gives `function`.
uint64_t frame_bytes(const llvm::Function& function);

struct StackNeed {
  uint64_t bytes = 0;       ///< Of the deepest chain of calls that has no function twice.
  bool is_dynamic = false;  ///< It may recurse, call through a pointer or use alloca.
};

/// For each function that the whole program `module` defines, with all that it calls.
llvm::DenseMap<const llvm::Function*, StackNeed> stack_needs(llvm::Module& module);

/// If a kernel's stack is dynamic, tells the host so through abi::device::kStackPrefix.
void state_stack_needs(llvm::Module& module);

}  // namespace gantry::passes
