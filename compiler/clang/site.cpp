#include "compiler/clang/site.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>

namespace gantry::repairs {

using namespace clang;

namespace {

Expr* converted(const ASTContext& context, Expr* value, QualType type, CastKind kind) {
  return ImplicitCastExpr::Create(context, type, kind, value, nullptr, VK_PRValue, {});
}

}  // namespace

bool Site::is_for_gpu() const { return context.getTargetInfo().getTriple().isGPU(); }

bool Site::launches() const {
  const LangOptions& options = context.getLangOpts();
  return !options.OpenMPIsTargetDevice && !options.OMPTargetTriples.empty();
}

void Site::note(StringRef function, ArrayRef<Expr*> arguments) {
  before.push_back(call(function, arguments));
  if (!std::exchange(has_notes, true)) after.push_back(call("__gantry_end_notes", {}));
}

Expr* Site::number(uint64_t value) const {
  const QualType type = context.getSizeType();
  return IntegerLiteral::Create(context, llvm::APInt(context.getTypeSize(type), value), type,
                                where());
}

Expr* Site::as_number(Expr* integer) const {
  if (integer->isGLValue())
    integer =
        converted(context, integer, integer->getType().getUnqualifiedType(), CK_LValueToRValue);
  return converted(context, integer, context.getSizeType(), CK_IntegralCast);
}

Expr* Site::address_of(Expr* lvalue) const {
  Expr* address =
      UnaryOperator::Create(context, lvalue, UO_AddrOf, context.getPointerType(lvalue->getType()),
                            VK_PRValue, OK_Ordinary, where(), false, {});
  return converted(context, address, context.VoidPtrTy, CK_BitCast);
}

Expr* Site::size_of(QualType type) const {
  return new (context) UnaryExprOrTypeTraitExpr(UETT_SizeOf, context.getTrivialTypeSourceInfo(type),
                                                context.getSizeType(), where(), where());
}

Expr* Site::text(StringRef characters) const {
  const QualType type = context.getStringLiteralArrayType(context.CharTy, characters.size());
  return address_of(StringLiteral::Create(context, characters, StringLiteralKind::Ordinary, false,
                                          type, where()));
}

Expr* Site::arithmetic(Expr* left, BinaryOperatorKind operation, Expr* right) const {
  return BinaryOperator::Create(context, left, right, operation, left->getType(), VK_PRValue,
                                OK_Ordinary, where(), {});
}

Expr* Site::call(StringRef name, ArrayRef<Expr*> arguments) const {
  const auto types =
      llvm::to_vector(map_range(arguments, [](Expr* one) { return one->getType(); }));
  const QualType type = context.getFunctionType(context.VoidTy, types, {});
  auto* callee = FunctionDecl::Create(context, context.getTranslationUnitDecl(), {}, {},
                                      &context.Idents.get(name), type, nullptr, SC_Extern);
  callee->setParams(llvm::to_vector(map_range(types, [&](QualType one) {
    return ParmVarDecl::Create(context, callee, {}, {}, nullptr, one, nullptr, SC_None, nullptr);
  })));
  callee->setImplicit();
  callee->addAttr(AsmLabelAttr::CreateImplicit(context, name));
  callee->addAttr(NoThrowAttr::CreateImplicit(context));
  Expr* function = DeclRefExpr::Create(context, {}, {}, callee, false, where(), type, VK_LValue);
  return CallExpr::Create(
      context,
      converted(context, function, context.getPointerType(type), CK_FunctionToPointerDecay),
      arguments, context.VoidTy, VK_PRValue, where(), {});
}

void for_each_statement(Stmt*& root, llvm::function_ref<bool(Stmt*&)> visit) {
  if (root == nullptr || !visit(root)) return;
  for (Stmt*& child : root->children()) for_each_statement(child, visit);
  // A region keeps its statement in two places, and neither is among its children.
  if (auto* region = dyn_cast<CapturedStmt>(root)) {
    Stmt*& body = region->getStoredStmts()[region->capture_size()];
    for_each_statement(body, visit);
    region->getCapturedDecl()->setBody(body);
  }
}

void for_each_in(OMPExecutableDirective& directive, llvm::function_ref<bool(Stmt*&)> visit) {
  for (Stmt*& child : directive.children()) for_each_statement(child, visit);
}

VarDecl* variable_named_by(const Stmt* statement) {
  const auto* reference = dyn_cast_or_null<DeclRefExpr>(statement);
  const auto* variable = reference != nullptr ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  return variable != nullptr ? const_cast<VarDecl*>(variable->getCanonicalDecl()) : nullptr;
}

Expr* root_of(Expr* item) {
  item = item->IgnoreParenImpCasts();
  if (auto* section = dyn_cast<ArraySectionExpr>(item)) return root_of(section->getBase());
  if (auto* element = dyn_cast<ArraySubscriptExpr>(item)) return root_of(element->getBase());
  if (auto* member = dyn_cast<MemberExpr>(item)) return root_of(member->getBase());
  return item;
}

bool is_outlined(OpenMPDirectiveKind kind) {
  return isOpenMPParallelDirective(kind) || isOpenMPTeamsDirective(kind) ||
         isOpenMPTaskingDirective(kind) || isOpenMPTargetExecutionDirective(kind);
}

}  // namespace gantry::repairs
