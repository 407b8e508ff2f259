// Where in the user's source an instruction comes from.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include <string>

namespace gantry::jit {

std::string path_of(const llvm::DIScope& scope);

/// Whether `function` is the user's: it has lines, and is not from a system header.
bool is_users(const llvm::Function& function);

/// Where the user wrote `instruction`, or the call that it was inlined through. Null if unknown.
const llvm::DILocation* users_place(const llvm::Instruction& instruction);

/// The same, or else that of an instruction which is related to `access`.
const llvm::DILocation* related_place(const llvm::Instruction& access);

}  // namespace gantry::jit
