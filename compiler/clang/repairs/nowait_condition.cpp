// Clang ignores the condition of `nowait`, and never waits. If it is false, a device construct now
// runs in a taskgroup of its own, and a barrier follows any other.
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void nowait_condition(Site& site) {
  const auto* clause = site.directive.getSingleClause<OMPNowaitClause>();
  if (clause == nullptr || clause->getCondition() == nullptr) return;
  ASTContext& context = site.context;
  const SourceLocation where = site.where();
  const QualType type = context.getSizeType();
  auto* saved = VarDecl::Create(context, &site.function, where, where,
                                &context.Idents.get(".nowait"), type, nullptr, SC_None);
  saved->setImplicit();
  saved->setInit(site.as_number(clause->getCondition()));
  site.before.push_back(new (context) DeclStmt(DeclGroupRef(saved), where, where));
  const auto if_it_waits = [&](Stmt* statement) {
    Expr* value =
        site.as_number(DeclRefExpr::Create(context, {}, {}, saved, false, where, type, VK_LValue));
    return IfStmt::Create(context, where, IfStatementKind::Ordinary, nullptr, nullptr,
                          site.arithmetic(value, BO_EQ, site.number(0)), where, where, statement);
  };

  if (isOpenMPWorksharingDirective(site.kind()) && !isOpenMPTargetExecutionDirective(site.kind()))
    return site.after.push_back(if_it_waits(OMPBarrierDirective::Create(context, where, where)));
  if (site.kind() == llvm::omp::OMPD_taskwait)
    return site.after.push_back(
        if_it_waits(OMPTaskwaitDirective::Create(context, where, where, {})));
  site.before.push_back(if_it_waits(site.call("__gantry_begin_taskgroup", {})));
  site.after.push_back(if_it_waits(site.call("__gantry_end_taskgroup", {})));
}

}  // namespace gantry::repairs
