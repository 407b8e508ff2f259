// Lets a test show that its program goes wrong without a repair.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cstdlib>

namespace gantry::repairs {

/// Whether the comma-separated list in GANTRY_SKIP_REPAIRS names this repair.
inline bool is_skipped(llvm::StringRef name) {
  const char* names = std::getenv("GANTRY_SKIP_REPAIRS");
  return names != nullptr && llvm::is_contained(llvm::split(names, ','), name);
}

}  // namespace gantry::repairs
