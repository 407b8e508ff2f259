// On a GPU, Clang makes a variable with most allocators one global for all threads. Where it lies
// is only a hint, so it becomes an ordinary variable with the alignment that was asked for. The
// exception is an allocate directive with omp_pteam_mem_alloc, which is how programs ask for a
// team's shared memory.
#include <clang/AST/Attr.h>

#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

namespace {

void make_ordinary(ASTContext& context, VarDecl* variable) {
  const auto* allocation = variable != nullptr ? variable->getAttr<OMPAllocateDeclAttr>() : nullptr;
  if (allocation == nullptr || !variable->hasLocalStorage()) return;
  if (Expr* alignment = allocation->getAlignment())
    variable->addAttr(AlignedAttr::CreateImplicit(context, true, alignment));
  variable->dropAttr<OMPAllocateDeclAttr>();
}

}  // namespace

void allocated_variables(Site& site) {
  if (!site.is_for_gpu() || !site.directive.hasAssociatedStmt()) return;
  const auto make_each_ordinary = [&](auto copies) {
    for (const Expr* copy : copies) make_ordinary(site.context, variable_named_by(copy));
  };
  for (OMPClause* clause : site.directive.clauses()) {
    if (auto* one = dyn_cast<OMPPrivateClause>(clause)) make_each_ordinary(one->private_copies());
    if (auto* one = dyn_cast<OMPFirstprivateClause>(clause))
      make_each_ordinary(one->private_copies());
    if (auto* one = dyn_cast<OMPLastprivateClause>(clause))
      make_each_ordinary(one->private_copies());
    if (auto* one = dyn_cast<OMPReductionClause>(clause)) make_each_ordinary(one->privates());
    if (auto* one = dyn_cast<OMPLinearClause>(clause)) make_each_ordinary(one->privates());
  }
  if (!is_outlined(site.kind())) return;
  for_each_in(site.directive, [&](Stmt*& statement) {
    auto* locals = dyn_cast<DeclStmt>(statement);
    if (locals == nullptr) return true;
    for (Decl* local : locals->decls()) {
      const auto* allocation = local->getAttr<OMPAllocateDeclAttr>();
      if (allocation != nullptr &&
          allocation->getAllocatorType() != OMPAllocateDeclAttr::OMPPTeamMemAlloc)
        make_ordinary(site.context, dyn_cast<VarDecl>(local));
    }
    return true;
  });
}

}  // namespace gantry::repairs
