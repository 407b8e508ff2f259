// For a scan in a `for` of its own, Clang gives each thread a buffer that should be the team's, so
// every thread's sums start from zero. One thread runs the loop instead, as a `simd` loop, whose
// scan is right and needs no buffer. Clang's own way adds up the buffer on one thread too.
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void scan_in_a_team(Pragma& pragma) {
  const Directive loop = pragma.directives.front();
  const auto is_scan = [](const Clause& clause) {
    return clause.name() == "reduction" && clause.argument && !clause.argument->empty() &&
           word_of(clause.argument->front()) == "inscan";
  };
  if (loop.front().name() != "for" || llvm::none_of(loop, is_scan)) return;
  Directive single{{.word = pragma.lex("single").front()}};
  Directive simd{{.word = pragma.lex("simd").front()}};
  for (const Clause& clause : loop) {
    if (llvm::is_contained({"for", "simd", "schedule", "allocate"}, clause.name())) continue;
    (llvm::is_contained({"firstprivate", "nowait"}, clause.name()) ? single : simd)
        .push_back(clause);
  }
  pragma.directives = {single, simd};
  pragma.is_changed = true;
}

}  // namespace gantry::repairs
