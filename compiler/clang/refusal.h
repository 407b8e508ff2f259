// Refusing a valid program that no repair makes right.
#pragma once

#include <clang/Basic/Diagnostic.h>

namespace gantry::repairs {

/// `message` says what cannot be built, and then how to write it instead.
inline void refuse(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where,
                   const llvm::Twine& message) {
  diagnostics.Report(where,
                     diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "gantry: %0"))
      << message.str();
}

}  // namespace gantry::repairs
