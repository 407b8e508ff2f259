// Clang tells the runtime -1 for a construct without a device clause, and -1 is omp_initial_device
// too. So in a clause that value becomes another, which the runtime knows.
#include "abi/offload.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void initial_device(Pragma& pragma) {
  if (pragma.directives.front().front().name() != "target") return;
  for (Clause& clause : pragma.directives.front()) {
    if (clause.name() != "device" || !clause.argument) continue;
    Tokens& tokens = *clause.argument;
    const bool has_modifier = tokens.size() > 1 && tokens[1].is(tok::colon);
    const size_t start = has_modifier ? 2 : 0;
    if (tokens.size() <= start || (has_modifier && word_of(tokens[0]) != "device_num")) continue;
    if (tokens.size() == start + 1 && tokens[start].is(tok::numeric_constant)) continue;
    const Tokens opening = pragma.lex("__extension__((");
    tokens.insert(tokens.begin() + start, opening.begin(), opening.end());
    llvm::append_range(
        tokens,
        pragma.lex(") + 1L ?: " + std::to_string(abi::kInitialDeviceInClause + 1) + "L) - 1"));
    pragma.is_changed = true;
  }
}

}  // namespace gantry::repairs
