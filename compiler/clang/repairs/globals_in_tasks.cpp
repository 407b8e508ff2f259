// A task in a target region does not capture a global that the region maps, so the kernel names the
// host's variable and does not link. The task and the regions around it get the capture.
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SetVector.h>

#include "compiler/clang/captures.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void globals_in_tasks(Site& site) {
  if (!isOpenMPTargetExecutionDirective(site.kind())) return;
  llvm::SetVector<VarDecl*> globals;
  for_each_in(site.directive, [&](Stmt*& statement) {
    auto* task = dyn_cast<OMPTaskDirective>(statement);
    if (task == nullptr) return true;
    for_each_in(*task, [&](Stmt*& inner) {
      VarDecl* variable = variable_named_by(inner);
      if (variable != nullptr && variable->hasGlobalStorage() &&
          !cast<DeclRefExpr>(inner)->refersToEnclosingVariableOrCapture() &&
          cast<DeclRefExpr>(inner)->isNonOdrUse() == NOUR_None &&
          !OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(variable) &&
          !site.context.getSourceManager().isPointWithin(variable->getLocation(), site.where(),
                                                         inner->getBeginLoc()))
        globals.insert(variable);
      return !isa<LambdaExpr>(inner);
    });
    return false;
  });
  for (VarDecl* variable : globals) {
    for (Stmt*& region : site.directive.children())
      capture_global(site.context, region, *variable, /*is_global_outside=*/true);
  }
}

}  // namespace gantry::repairs
