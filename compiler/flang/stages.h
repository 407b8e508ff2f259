// What the plugin does to a file's MLIR, in this order.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace gantry::flang {

/// Runs the repairs. Returns false if one has refused the program.
bool repair(mlir::ModuleOp module);

/// Puts Gantry in front of MLIR's translation of the OpenMP dialect, for this module's context.
void steer_translation(mlir::ModuleOp module, bool is_optimised);

}  // namespace gantry::flang
