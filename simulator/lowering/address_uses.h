// The addresses that an instruction of the host's optimised code reads or writes through.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/Alignment.h>

namespace gantry::jit {

struct AddressUse {
  llvm::Value* address;
  llvm::Align alignment;  ///< As the IR claims it.
  bool is_atomic = false;
  llvm::Value* condition = nullptr;  ///< Unless null, whether the address is used at all.
};

/// It adds before `instruction` whatever computes the addresses and conditions.
llvm::SmallVector<AddressUse, 2> address_uses_of(llvm::Instruction& instruction);

}  // namespace gantry::jit
