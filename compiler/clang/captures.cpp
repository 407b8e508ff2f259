#include "compiler/clang/captures.h"

#include "compiler/clang/site.h"

namespace gantry::repairs {

using namespace clang;

namespace {

CapturedStmt* with_capture(ASTContext& context, CapturedStmt& region, VarDecl& variable,
                           bool is_nested) {
  const SourceLocation where = region.getBeginLoc();
  const QualType type = variable.getType().getNonReferenceType();
  auto* record = const_cast<RecordDecl*>(region.getCapturedRecordDecl());
  const QualType reference = context.getLValueReferenceType(type);
  auto* field =
      FieldDecl::Create(context, record, where, where, nullptr, reference,
                        context.getTrivialTypeSourceInfo(reference), nullptr, false, ICIS_NoInit);
  field->setImplicit();
  field->setAccess(AS_private);
  record->addDecl(field);
  context.ASTRecordLayouts.erase(record);
  context.MemoizedTypeInfo.erase(context.getCanonicalTagType(record).getTypePtr());

  auto captures = llvm::to_vector(region.captures());
  auto values = llvm::to_vector(region.capture_inits());
  captures.emplace_back(where, CapturedStmt::VCK_ByRef, &variable);
  values.push_back(
      DeclRefExpr::Create(context, {}, {}, &variable, is_nested, where, type, VK_LValue));
  return CapturedStmt::Create(context, region.getCapturedStmt(), region.getCapturedRegionKind(),
                              captures, values, region.getCapturedDecl(), record);
}

bool mentions(Stmt* root, const VarDecl& variable) {
  bool is_found = false;
  for_each_statement(root, [&](Stmt*& statement) {
    is_found |= variable_named_by(statement) == &variable;
    return !is_found;
  });
  return is_found;
}

}  // namespace

void capture_global(ASTContext& context, Stmt*& root, VarDecl& variable, bool is_global_outside) {
  const Stmt* outermost = root;
  for_each_statement(root, [&](Stmt*& statement) {
    // A lambda has its own way to the global.
    if (isa<LambdaExpr>(statement)) return false;
    if (variable_named_by(statement) == &variable && !is_global_outside)
      statement->DeclRefExprBits.RefersToEnclosingVariableOrCapture = true;
    auto* region = dyn_cast<CapturedStmt>(statement);
    if (region == nullptr) return true;
    Stmt* body = region->getCapturedStmt();
    if (!mentions(body, variable)) return false;
    const bool is_nested = statement != outermost || !is_global_outside;
    if (!region->capturesVariable(&variable))
      statement = region = with_capture(context, *region, variable, is_nested);
    if (is_nested) return true;
    Stmt*& stored = region->getStoredStmts()[region->capture_size()];
    capture_global(context, stored, variable, /*is_global_outside=*/false);
    region->getCapturedDecl()->setBody(stored);
    return false;
  });
}

}  // namespace gantry::repairs
