// The repairs of what Flang gets wrong, on MLIR that still has its maps, bounds and clauses.
// repairs.def lists them.
#pragma once

#include <flang/Optimizer/Builder/FIRBuilder.h>
#include <flang/Optimizer/Builder/HLFIRTools.h>
#include <flang/Optimizer/HLFIR/HLFIROps.h>
#include <mlir/Dialect/OpenMP/OpenMPDialect.h>

namespace gantry::flang {

using llvm::any_of;
using llvm::enumerate;

/// Fails the build, with an error at the line of `operation`.
void refuse(mlir::Operation* operation, const llvm::Twine& message);

/// Marks a target region whose serial code only one thread of each team may run.
inline constexpr llvm::StringLiteral kGenericAttribute = "gantry_generic";

#define GANTRY_REPAIR(where, name) void name(mlir::ModuleOp module);
#include "compiler/flang/repairs.def"
#undef GANTRY_REPAIR

/// Those in `root`, inner ones first. Unlike in a walk, the caller may change them freely.
template <class Operation>
llvm::SmallVector<Operation> all(mlir::Operation* root) {
  llvm::SmallVector<Operation> found;
  root->walk([&](Operation one) { found.push_back(one); });
  return found;
}

/// A builder that inserts before `operation`.
fir::FirOpBuilder builder_at(mlir::Operation* operation);

/// Calls the C function `name`, and declares it if need be. `result` may be null.
mlir::Value call(fir::FirOpBuilder& builder, mlir::Location where, llvm::StringRef name,
                 mlir::Type result, mlir::ValueRange arguments);

}  // namespace gantry::flang
