// What the routines of MPI, and of the C and Fortran libraries, do to their arguments.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "checker/shadow/host_interface.h"

namespace gantry::check {

/// Adds a call of the hook at the builder's place.
using Tell = llvm::function_ref<void(llvm::Value* address, llvm::Value* bytes, HostAction action)>;

/// Whether describe_call() knows it.
bool is_known_routine(const llvm::CallBase& call);

/// The builder stands before `call`.
void describe_call(llvm::IRBuilder<>& builder, llvm::CallBase& call, Tell tell);

}  // namespace gantry::check
