// When a parallel region on a GPU shares a pointer to rows of run-time length, Clang moves the
// pointer to the team's memory and forgets its value. A region that only reads such a pointer takes
// it by value. The same happens to one that a kernel maps, so Clang is not told of that clause.
#include <clang/AST/Attr.h>
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

namespace {

bool only_reads(Stmt* region, const VarDecl& variable) {
  bool has_other_use = false;
  for_each_statement(region, [&](Stmt*& statement) {
    const auto* read = dyn_cast<ImplicitCastExpr>(statement);
    if (read != nullptr && read->getCastKind() == CK_LValueToRValue &&
        isa<DeclRefExpr>(read->getSubExpr()->IgnoreParens()))
      return false;
    if (auto* inner = dyn_cast<CapturedStmt>(statement)) {
      has_other_use |= !only_reads(inner->getCapturedStmt(), variable);
      return false;
    }
    has_other_use |= variable_named_by(statement) == &variable;
    return true;
  });
  return !has_other_use;
}

void forget_clauses(Site& site) {
  for (FieldDecl* field : site.region(llvm::omp::OMPD_target)->getCapturedRecordDecl()->fields()) {
    if (field->getType()->isPointerType() && field->getType()->isVariablyModifiedType())
      field->dropAttr<OMPCaptureKindAttr>();
  }
}

}  // namespace

void pointers_to_variable_rows(Site& site) {
  if (site.is_for_gpu() && isOpenMPTargetExecutionDirective(site.kind())) forget_clauses(site);
  if (!site.is_for_gpu() || !isOpenMPParallelDirective(site.kind()) ||
      isOpenMPTargetExecutionDirective(site.kind()))
    return;
  SmallVector<OpenMPDirectiveKind> regions;
  getOpenMPCaptureRegions(regions, site.kind());
  if (!llvm::is_contained(regions, llvm::omp::OMPD_parallel)) return;
  CapturedStmt* region = site.region(llvm::omp::OMPD_parallel);
  for (auto [capture, field] :
       llvm::zip(region->captures(), region->getCapturedRecordDecl()->fields())) {
    if (!capture.capturesVariable()) continue;
    const VarDecl& pointer = *capture.getCapturedVar()->getCanonicalDecl();
    if (!pointer.getType()->isPointerType() || !pointer.getType()->isVariablyModifiedType() ||
        !only_reads(region->getCapturedStmt(), pointer))
      continue;
    capture.VarAndKind.setInt(CapturedStmt::VCK_ByCopy);
    field->setType(field->getType().getNonReferenceType());
  }
}

}  // namespace gantry::repairs
