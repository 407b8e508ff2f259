// What a target region maps, and what it does with each variable.
#pragma once

#include "compiler/flang/repairs.h"

namespace gantry::flang {

using MapFlags = mlir::omp::ClauseMapFlags;

inline bool has(mlir::omp::MapInfoOp map, MapFlags flags) {
  return bitEnumContainsAny(map.getMapType(), flags);
}

inline bool is_by_value(mlir::omp::MapInfoOp map) {
  return map.getMapCaptureType() == mlir::omp::VariableCaptureKind::ByCopy;
}

/// Makes the region take the variable's address, with these flags added.
void map_by_reference(mlir::omp::MapInfoOp map, MapFlags flags);

struct Mapped {
  mlir::omp::MapInfoOp map;
  mlir::Value inside;  ///< The variable's address in the region.
};
llvm::SmallVector<Mapped> mapped_by(mlir::omp::TargetOp region);

/// The map of the elements that the descriptor which `map` maps points to, or null.
mlir::omp::MapInfoOp elements_of(mlir::omp::MapInfoOp map);

/// The place on the stack where Flang has copied a descriptor so that `map` can take it, or null.
fir::AllocaOp descriptor_copy_of(mlir::omp::MapInfoOp map);

/// The uses of a variable or of its parts, past whatever only computes addresses and descriptors.
llvm::SmallVector<mlir::OpOperand*> uses_of(mlir::Value variable);

/// Whether the use makes a private copy that does not take the variable's value.
bool needs_only_shape(mlir::OpOperand& use);

/// Gives `region` a variable of its own in place of the mapped one, and returns its address.
/// Returns null if that takes more than a variable on the stack.
mlir::Value localise(mlir::Value inside, mlir::Region& region);

/// A call may write, since the host's compilation and a device's must come to one answer.
bool may_write(mlir::OpOperand& use);

/// What the variable's `hlfir.declare` says.
bool is_optional(mlir::Value variable);

}  // namespace gantry::flang
