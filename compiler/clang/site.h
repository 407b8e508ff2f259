// A directive in the syntax tree, and the ways in which repairs change the tree around it.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace gantry::repairs {

struct Site {
  clang::ASTContext& context;
  clang::FunctionDecl& function;
  clang::OMPExecutableDirective& directive;

  /// Statements that are to run just before and just after the directive.
  llvm::SmallVector<clang::Stmt*> before{};
  llvm::SmallVector<clang::Stmt*> after{};
  bool has_notes = false;

  clang::SourceLocation where() const { return directive.getBeginLoc(); }
  clang::OpenMPDirectiveKind kind() const { return directive.getDirectiveKind(); }
  clang::CapturedStmt* region(clang::OpenMPDirectiveKind of_kind) const {
    return const_cast<clang::CapturedStmt*>(directive.getCapturedStmt(of_kind));
  }
  bool is_for_gpu() const;

  /// Whether this is the host's compilation of a program that has devices.
  bool launches() const;

  /// Tells the runtime something about this construct before it starts. See
  /// runtime/offload/notes.h.
  void note(llvm::StringRef function, llvm::ArrayRef<clang::Expr*> arguments);

  // Each makes an expression whose value is a pointer or a `size_t`.
  clang::Expr* number(uint64_t value) const;
  clang::Expr* as_number(clang::Expr* integer) const;
  clang::Expr* address_of(clang::Expr* lvalue) const;
  clang::Expr* size_of(clang::QualType type) const;
  clang::Expr* text(llvm::StringRef characters) const;
  clang::Expr* arithmetic(clang::Expr* left, clang::BinaryOperatorKind operation,
                          clang::Expr* right) const;

  /// Calls a C function of the runtime that returns nothing.
  clang::Expr* call(llvm::StringRef name, llvm::ArrayRef<clang::Expr*> arguments) const;
};

/// Calls `visit` for each statement under `root`, those in outlined regions included, and outer
/// ones first. It may replace the statement, and returns whether to go on into it.
void for_each_statement(clang::Stmt*& root, llvm::function_ref<bool(clang::Stmt*&)> visit);

/// The same for the statement that a directive applies to, with the directive's own regions.
void for_each_in(clang::OMPExecutableDirective& directive,
                 llvm::function_ref<bool(clang::Stmt*&)> visit);

/// The variable that `statement` names, in its canonical form, or null.
clang::VarDecl* variable_named_by(const clang::Stmt* statement);

/// The variable, or `this`, at the root of a list item such as `s.values[0:n]`.
clang::Expr* root_of(clang::Expr* item);

/// Whether the code of such a directive becomes a function of its own.
bool is_outlined(clang::OpenMPDirectiveKind kind);

}  // namespace gantry::repairs
