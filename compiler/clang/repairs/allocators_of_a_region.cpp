// On a GPU, Clang never makes the allocators of a `uses_allocators` clause, and crashes at their
// first use. Their traits are constants, and a GPU's handle holds all of its traits. So each use
// becomes that handle.
#include "abi/device_allocator.h"
#include "compiler/clang/refusal.h"
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

namespace {

std::optional<uint64_t> handle_for(const ASTContext& context, const Expr& traits) {
  const VarDecl* array = variable_named_by(traits.IgnoreParenImpCasts());
  const auto* list =
      array != nullptr ? dyn_cast_or_null<InitListExpr>(array->getAnyInitializer()) : nullptr;
  if (list == nullptr) return std::nullopt;
  abi::device::Allocator allocator;
  allocator.pool = traits.getExprLoc().getRawEncoding() % abi::device::Allocator::kPools;
  for (const Expr* element : list->inits()) {
    const auto* trait = dyn_cast<InitListExpr>(element->IgnoreParenCasts());
    Expr::EvalResult key;
    Expr::EvalResult value;
    if (trait == nullptr || trait->getNumInits() != 2 ||
        !trait->getInit(0)->EvaluateAsInt(key, context) ||
        !trait->getInit(1)->EvaluateAsInt(value, context) ||
        !allocator.set(key.Val.getInt().getZExtValue(), value.Val.getInt().getZExtValue()))
      return std::nullopt;
  }
  return allocator.handle();
}

/// An lvalue, since a region may capture it.
Expr* holding(const Site& site, uint64_t handle, QualType type) {
  Expr* value = ImplicitCastExpr::Create(
      site.context, type, type->isPointerType() ? CK_IntegralToPointer : CK_IntegralCast,
      site.number(handle), nullptr, VK_PRValue, {});
  return new (site.context) CompoundLiteralExpr(
      site.where(), site.context.getTrivialTypeSourceInfo(type), type, VK_LValue, value, false);
}

}  // namespace

void allocators_of_a_region(Site& site) {
  if (!site.is_for_gpu()) return;
  for (const auto* clause : site.directive.getClausesOfKind<OMPUsesAllocatorsClause>()) {
    for (unsigned i = 0; i < clause->getNumberOfAllocators(); ++i) {
      const OMPUsesAllocatorsClause::Data data = clause->getAllocatorData(i);
      if (data.AllocatorTraits == nullptr) continue;
      const std::optional<uint64_t> handle = handle_for(site.context, *data.AllocatorTraits);
      if (!handle) {
        refuse(site.context.getDiagnostics(), data.AllocatorTraits->getExprLoc(),
               "on a GPU these traits must be valid constants; call omp_init_allocator in the "
               "region instead");
        continue;
      }
      const VarDecl* allocator = variable_named_by(data.Allocator->IgnoreParenImpCasts());
      Stmt* own = site.region(llvm::omp::OMPD_target)->getCapturedStmt();
      for_each_statement(own, [&](Stmt*& statement) {
        if (variable_named_by(statement) == allocator)
          statement = holding(site, *handle, allocator->getType());
        return true;
      });
    }
  }
}

}  // namespace gantry::repairs
