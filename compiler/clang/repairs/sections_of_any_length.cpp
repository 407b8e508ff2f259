// Clang's code for a reduction on a GPU cannot take a section of run-time length. It is told that
// there is one element, and marks the code for that. See reductions_of_any_length, which does the
// rest.
#include "compiler/clang/repairs.h"
#include "compiler/passes/compilation.h"

namespace gantry::repairs {

using namespace clang;

/// Clang moves a team's copy to memory that the team shares, and crashes as it asks for the size.
/// It asks the variable's first declaration, so the copy is given one that has a size.
static void pose_as_element(VarDecl& copy, QualType element) {
  ASTContext& context = copy.getASTContext();
  VarDecl* first =
      VarDecl::Create(context, copy.getDeclContext(), copy.getBeginLoc(), copy.getLocation(),
                      copy.getIdentifier(), element, nullptr, SC_None);
  copy.setPreviousDecl(first);
  copy.addAttr(AnnotateAttr::CreateImplicit(context, passes::kSectionAnnotation, nullptr, 0));
}

void sections_of_any_length(Site& site) {
  if (!site.is_for_gpu() ||
      !(isOpenMPParallelDirective(site.kind()) || isOpenMPTeamsDirective(site.kind()) ||
        isOpenMPWorksharingDirective(site.kind())))
    return;
  for (OMPClause* clause : site.directive.clauses()) {
    auto* reduction = dyn_cast<OMPReductionClause>(clause);
    if (reduction == nullptr || reduction->getModifier() == OMPC_REDUCTION_inscan) continue;
    for (auto [copy, original, own, operation] :
         llvm::zip(reduction->privates(), reduction->lhs_exprs(), reduction->rhs_exprs(),
                   reduction->reduction_ops())) {
      if (!copy->getType()->isVariablyModifiedType()) continue;
      const QualType element = site.context.getBaseElementType(copy->getType());
      VarDecl* variable = variable_named_by(copy);
      if (isOpenMPTeamsDirective(site.kind())) pose_as_element(*variable, element);
      // The variable keeps its type, so the copy is still whole.
      copy = DeclRefExpr::Create(site.context, {}, {}, variable, false, site.where(), element,
                                 VK_LValue);
      Expr* marker =
          site.call(passes::kElementMarker,
                    {site.address_of(original), site.address_of(own), site.size_of(element)});
      // Clang knows a declared reduction by its being a call, so there the marker goes in an
      // argument.
      auto* declared = dyn_cast<CallExpr>(operation);
      Expr*& marked = declared != nullptr && isa<OpaqueValueExpr>(declared->getCallee())
                          ? declared->getArgs()[0]
                          : operation;
      marked = BinaryOperator::Create(site.context, marker, marked, BO_Comma, marked->getType(),
                                      marked->getValueKind(), OK_Ordinary, site.where(), {});
    }
  }
}

}  // namespace gantry::repairs
