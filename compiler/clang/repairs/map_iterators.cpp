// Clang parses an `iterator` in a map, to or from clause, and then maps one item, for an index that
// it never sets. That is refused.
#include "compiler/clang/refusal.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void map_iterators(Site& site) {
  for (OMPClause* clause : site.directive.clauses()) {
    const Expr* iterator = nullptr;
    if (auto* map = dyn_cast<OMPMapClause>(clause)) iterator = map->getIteratorModifier();
    if (auto* to = dyn_cast<OMPToClause>(clause)) iterator = to->getIteratorModifier();
    if (auto* from = dyn_cast<OMPFromClause>(clause)) iterator = from->getIteratorModifier();
    if (iterator == nullptr) continue;
    refuse(site.context.getDiagnostics(), iterator->getExprLoc(),
           "Clang ignores an iterator in this clause; write a loop around a 'target enter data', "
           "'target exit data' or 'target update' of one item");
  }
}

}  // namespace gantry::repairs
