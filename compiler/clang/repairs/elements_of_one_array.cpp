// Clang makes a reduction's private copy stand for the whole array, so of two parts of one array
// only the first is reduced. That is refused.
#include "compiler/clang/refusal.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void elements_of_one_array(Site& site) {
  llvm::SmallPtrSet<const VarDecl*, 4> arrays;
  for (const OMPReductionClause* clause : site.directive.getClausesOfKind<OMPReductionClause>()) {
    for (const Expr* item : clause->varlist()) {
      const VarDecl* array = variable_named_by(root_of(const_cast<Expr*>(item)));
      if (array == nullptr || arrays.insert(array).second) continue;
      refuse(site.context.getDiagnostics(), item->getExprLoc(),
             "Clang reduces only one part of '" + array->getName() +
                 "' in a construct; name one section that covers all parts, as in " +
                 array->getName() + "[0:2], or use a variable for each");
    }
  }
}

}  // namespace gantry::repairs
