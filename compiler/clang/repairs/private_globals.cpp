// In a device's code Clang makes the private copy of a `declare target` variable, such as a loop's,
// and then goes on using the global. The construct's references are pointed at the copy.
#include <clang/AST/Attr.h>

#include "compiler/clang/captures.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void private_globals(Site& site) {
  if (!site.directive.hasAssociatedStmt() || !isa<CapturedStmt>(site.directive.getAssociatedStmt()))
    return;
  const auto* loop = dyn_cast<OMPLoopDirective>(&site.directive);
  if (loop == nullptr) return;
  for (const Expr* counter : loop->counters()) {
    VarDecl* variable = variable_named_by(counter);
    if (variable == nullptr || variable->hasLocalStorage() ||
        !OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable))
      continue;
    CapturedStmt* innermost = site.directive.getInnermostCapturedStmt();
    Stmt*& body = innermost->getStoredStmts()[innermost->capture_size()];
    capture_global(site.context, body, *variable, /*is_global_outside=*/false);
  }
}

}  // namespace gantry::repairs
