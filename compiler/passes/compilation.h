// What the plugin in Clang's front end tells the passes, through an attribute of every function.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::passes {

/// In a device's compilation: the path of the host's IR.
inline constexpr llvm::StringLiteral kHostIrAttribute = "gantry-host-ir";

/// In the host's: the program has devices.
inline constexpr llvm::StringLiteral kOffloadsAttribute = "gantry-offloads";

/// Followed by a number, it annotates a local variable that has that alignment.
inline constexpr llvm::StringLiteral kAlignmentAnnotation = "gantry-alignment=";

/// A call of this starts the code that combines one element of a section in a reduction. It takes
/// the addresses of the original and of the copy, and the element's size.
inline constexpr llvm::StringLiteral kElementMarker = "__gantry_reduce_element";

inline llvm::Attribute find_attribute(const llvm::Module& module, llvm::StringRef name) {
  for (const llvm::Function& function : module) {
    if (function.hasFnAttribute(name)) return function.getFnAttribute(name);
  }
  return {};
}

}  // namespace gantry::passes
