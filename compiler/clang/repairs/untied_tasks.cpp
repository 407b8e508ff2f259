// Clang cuts an untied task into parts at its scheduling points, and loses what lies on the stack
// between them: temporaries, alloca and arrays of run-time length. A task that would be cut is tied
// instead. The runtime never moves a task to another thread anyway.
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void untied_tasks(Site& site) {
  if (!site.directive.hasClausesOfKind<OMPUntiedClause>()) return;
  bool has_parts = false;
  for_each_in(site.directive, [&](Stmt*& statement) {
    has_parts |= isa<OMPExecutableDirective>(statement) && !isa<OMPAtomicDirective>(statement);
    return !has_parts;
  });
  if (!has_parts) return;
  // The list cannot shrink, and the code for a task takes no notice of this clause.
  for (OMPClause*& clause : site.directive.Data->getClauses()) {
    if (isa<OMPUntiedClause>(clause))
      clause = new (site.context) OMPThreadsClause(clause->getBeginLoc(), clause->getEndLoc());
  }
}

}  // namespace gantry::repairs
