// Clang never finds that a `target_device` selector of a metadirective matches. `kind(any)` always
// does, so it becomes a true condition. Any other depends on the device at run time, and is
// refused.
#include "compiler/clang/refusal.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void target_device_selector(Pragma& pragma) {
  if (!pragma.has("metadirective")) return;
  for (Clause& clause : pragma.directives.front()) {
    if (clause.name() != "when" || !clause.argument) continue;
    Tokens& tokens = *clause.argument;
    const auto set =
        llvm::find_if(tokens, [](const Token& one) { return word_of(one) == "target_device"; });
    const auto end =
        std::find_if(set, tokens.end(), [](const Token& one) { return one.is(tok::r_brace); });
    if (end == tokens.end()) continue;
    std::string selectors;
    for (const Token& token : llvm::make_range(set, end))
      selectors += pragma.preprocessor.getSpelling(token);
    const bool has_condition =
        llvm::any_of(tokens, [](const Token& one) { return word_of(one) == "user"; });
    if (selectors != "target_device={kind(any)" || has_condition) {
      refuse(pragma.preprocessor.getDiagnostics(), set->getLocation(),
             "Clang cannot choose by target_device; use device={...} inside the target region, or "
             "user={condition(...)}");
      continue;
    }
    const Tokens always = pragma.lex("user = {condition(1)");
    tokens.insert(tokens.erase(set, end), always.begin(), always.end());
    pragma.is_changed = true;
  }
}

}  // namespace gantry::repairs
