// An OpenMP directive as tokens, between the preprocessor and the parser.
#pragma once

#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <vector>

namespace gantry::repairs {

using Tokens = std::vector<clang::Token>;

/// A word of the directive's name, or a clause.
struct Clause {
  clang::Token word;
  std::optional<Tokens> argument;  ///< Without its parentheses.

  llvm::StringRef name() const;
};

using Directive = std::vector<Clause>;

struct Pragma {
  clang::Preprocessor& preprocessor;
  clang::SourceLocation where;
  /// It starts as one. Each applies to the next, and the last to the statement.
  std::vector<Directive> directives;
  bool is_changed = false;  ///< Unless a repair sets this, the parser gets the original tokens.

  /// The tokens of `text`, as if a macro at the directive had produced them.
  Tokens lex(llvm::StringRef text) const;

  /// Whether the first directive has that word or clause.
  bool has(llvm::StringRef name) const;
};

/// Empty if `token` is no identifier or keyword.
llvm::StringRef word_of(const clang::Token& token);

/// From now on each `#pragma omp` passes through `repair`. The parser must exist already.
void intercept_pragmas(clang::Preprocessor& preprocessor, void (*repair)(Pragma&));

}  // namespace gantry::repairs
