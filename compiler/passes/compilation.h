// What the plugins in the front ends tell the passes.
#pragma once

#include <llvm/IR/Module.h>

namespace gantry::passes {

/// In a device's compilation: the path of the host's IR.
inline constexpr llvm::StringLiteral kHostIrAttribute = "gantry-host-ir";

/// In the host's: the program has devices.
inline constexpr llvm::StringLiteral kOffloadsAttribute = "gantry-offloads";

/// Followed by a number, it annotates a local variable that has that alignment.
inline constexpr llvm::StringLiteral kAlignmentAnnotation = "gantry-alignment=";

/// It annotates a team's copy of a section of run-time length, which has room for one element.
inline constexpr llvm::StringLiteral kSectionAnnotation = "gantry-section";

/// A call of this starts the code that combines one element of a section in a reduction. It takes
/// the addresses of the original and of the copy, and the element's size.
inline constexpr llvm::StringLiteral kElementMarker = "__gantry_reduce_element";

/// Of a kernel that keeps no OpenMP state.
inline constexpr llvm::StringLiteral kLeanAttribute = "gantry-lean";

/// A flag of the modules that Flang has compiled with the plugin.
/// Its functions for a GPU get an attribute of this name, which a link does not mix up.
inline constexpr llvm::StringLiteral kFlangFlag = "gantry-flang";
/// Of Flang's kernels: one thread of a team runs the serial code, and the build is at -O0.
inline constexpr llvm::StringLiteral kGenericAttribute = "gantry-generic";
inline constexpr llvm::StringLiteral kUnoptimisedAttribute = "gantry-unoptimised";
/// A call of this has the chunks, for teams and for threads, of the loop that follows it.
inline constexpr llvm::StringLiteral kChunksMarker = "__gantry_chunks";

inline bool is_from_flang(const llvm::Module& module) {
  return module.getModuleFlag(kFlangFlag) != nullptr;
}

inline llvm::Attribute find_attribute(const llvm::Module& module, llvm::StringRef name) {
  for (const llvm::Function& function : module) {
    if (function.hasFnAttribute(name)) return function.getFnAttribute(name);
  }
  return {};
}

}  // namespace gantry::passes
