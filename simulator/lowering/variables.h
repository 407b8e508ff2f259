// The variables of an image: whose they are, what they are called, and which one an address is in.
#pragma once

#include <optional>
#include <string>

#include "simulator/lowering/passes.h"

namespace gantry::jit {

/// The name that `value` had before it was lowered.
llvm::StringRef original_name(const llvm::GlobalValue& value);

/// As the user wrote it. Empty if unknown.
std::string source_name(const llvm::GlobalVariable& variable);

bool is_runtimes(const llvm::GlobalVariable& variable);

/// AMD's back end gathers shared variables in structures, where they lose their names. Null for
/// any other variable.
llvm::StructType* gathered_type(const llvm::GlobalVariable& variable);
llvm::Constant* field_of(llvm::GlobalVariable& gathered, uint64_t index);

/// Whether it is the type of the memory from which the runtime hands out shared variables.
bool is_pool(llvm::Type* type);

/// Whether a variable without a name has a type that some variable of the runtime's has.
bool may_be_runtimes(llvm::Type* type);

/// The variable in an image's own memory, shared memory or the stack that an address lies in.
struct KnownObject {
  llvm::Value* start;
  uint64_t bytes;
  bool is_runtimes;
};
std::optional<KnownObject> object_of(llvm::Value* address, const llvm::DataLayout& layout);

}  // namespace gantry::jit
