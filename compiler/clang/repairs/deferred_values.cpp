// A `nowait` construct gives the runtime only addresses, which it reads when the construct starts.
// By then a firstprivate array may have changed, and the pointer of a section may be gone. Notes
// make the runtime copy the one at once, and say where the other ended.
#include <clang/AST/DeclOpenMP.h>

#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

namespace {

void note_firstprivate(Site& site, Expr& item) {
  const VarDecl* variable = variable_named_by(&item);
  if (variable == nullptr || isa<OMPCapturedExprDecl>(variable) || item.getType()->isPointerType())
    return;
  const auto captures = site.region(llvm::omp::OMPD_target)->captures();
  const bool goes_by_address = llvm::any_of(captures, [&](const CapturedStmt::Capture& capture) {
    return capture.capturesVariable() && capture.getCapturedVar()->getCanonicalDecl() == variable;
  });
  if (goes_by_address)
    site.note("__gantry_note_private", {site.address_of(&item), site.size_of(item.getType())});
}

void note_local_pointer(Site& site, Expr& item) {
  Expr* root = root_of(&item);
  const VarDecl* variable = variable_named_by(root);
  if (variable == nullptr || root == item.IgnoreParenImpCasts() || !variable->hasLocalStorage() ||
      isa<OMPCapturedExprDecl>(variable))
    return;
  if (variable->getType()->isPointerType() || variable->getType()->isRecordType())
    site.note("__gantry_note_local", {site.address_of(root), site.size_of(root->getType())});
}

}  // namespace

void deferred_values(Site& site) {
  if (!site.launches() || !site.directive.hasClausesOfKind<OMPNowaitClause>()) return;
  for (OMPClause* clause : site.directive.clauses()) {
    auto* copied = dyn_cast<OMPFirstprivateClause>(clause);
    if (copied != nullptr && isOpenMPTargetExecutionDirective(site.kind())) {
      for (Expr* item : copied->varlist()) note_firstprivate(site, *item);
    }
    if (auto* mapped = dyn_cast<OMPMapClause>(clause); mapped != nullptr && !mapped->isImplicit()) {
      for (Expr* item : mapped->varlist()) note_local_pointer(site, *item);
    }
  }
}

}  // namespace gantry::repairs
