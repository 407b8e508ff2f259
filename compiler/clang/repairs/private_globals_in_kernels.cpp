// A target region never captures a `declare target` variable. If a construct around it has made
// that variable private, the kernel then uses the device's global in place of the copy. That is
// refused.
#include <clang/AST/Attr.h>

#include "compiler/clang/refusal.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

namespace {

using Variables = llvm::SmallPtrSet<const VarDecl*, 4>;

template <class... Clause>
Variables globals_in(const OMPExecutableDirective& directive) {
  Variables globals;
  const auto add = [&](const auto& clauses) {
    for (const auto* clause : clauses) {
      for (const Expr* item : clause->varlist()) {
        const VarDecl* variable = variable_named_by(item);
        if (variable != nullptr && variable->hasGlobalStorage() &&
            OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable))
          globals.insert(variable);
      }
    }
  };
  (add(directive.getClausesOfKind<Clause>()), ...);
  return globals;
}

}  // namespace

void private_globals_in_kernels(Site& site) {
  Variables globals =
      globals_in<OMPPrivateClause, OMPFirstprivateClause, OMPLastprivateClause, OMPReductionClause>(
          site.directive);
  if (globals.empty() || !site.launches()) return;
  for_each_in(site.directive, [&](Stmt*& statement) {
    auto* kernel = dyn_cast<OMPExecutableDirective>(statement);
    if (kernel == nullptr || !isOpenMPTargetExecutionDirective(kernel->getDirectiveKind()))
      return true;
    const Variables own = globals_in<OMPPrivateClause>(*kernel);
    for_each_in(*kernel, [&](Stmt*& inner) {
      const VarDecl* variable = variable_named_by(inner);
      if (!own.contains(variable) && globals.erase(variable)) {
        refuse(site.context.getDiagnostics(), inner->getBeginLoc(),
               "Clang gives this region the device's '" + variable->getName() +
                   "', and not the private copy around it; use a local variable for that copy");
      }
      return true;
    });
    return false;
  });
}

}  // namespace gantry::repairs
