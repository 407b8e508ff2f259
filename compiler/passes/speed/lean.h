// The steps that make a kernel lean. See lean_kernels.cpp.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <string>

namespace gantry::speed {

/// Why a kernel keeps the general form.
struct Obstacle {
  const llvm::Instruction* where;
  std::string what;  ///< Completes "because it ...".
};

/// A copy of a kernel that is being made lean, and is thrown away at an obstacle.
struct LeanKernel {
  llvm::Function& function;
  llvm::SmallVector<llvm::CallBase*> regions{};  ///< The direct calls of its parallel regions.
  llvm::CallBase* team_reduction = nullptr;
};

/// Whether the device runtime's function of that name reads nothing but the team's and the thread's
/// number, and writes nothing but its arguments.
bool only_counts(llvm::StringRef name);

/// For a generic kernel that stays so: gives the variables that its main thread shares a place in
/// shared memory, which costs nothing at run time.
void share_statically(llvm::Function& kernel);

/// Makes every thread of a generic kernel run its serial code, but for what has effects.
std::optional<Obstacle> run_serial_code_on_all(LeanKernel& kernel);

}  // namespace gantry::speed
