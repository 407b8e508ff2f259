// Changing what an outlined region takes from outside.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Stmt.h>

namespace gantry::repairs {

/// Makes each reference to `variable` under `root` use the innermost copy or capture, and gives the
/// regions on the way to one a capture by reference. Clang takes such a variable for the global.
/// If `is_global_outside`, the outermost region captures the global itself.
void capture_global(clang::ASTContext& context, clang::Stmt*& root, clang::VarDecl& variable,
                    bool is_global_outside);

}  // namespace gantry::repairs
