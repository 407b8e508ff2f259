// Clang tells the runtime a loop's trip count without testing that the loop runs at all. For an
// empty one that is a negative number taken as unsigned, and a GPU would start billions of idle
// threads.
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void empty_loops(Site& site) {
  if (!isOpenMPDistributeDirective(site.kind()) && !isOpenMPGenericLoopDirective(site.kind()))
    return;
  auto& loop = cast<OMPLoopDirective>(site.directive);
  Expr* count = loop.getNumIterations();
  if (!site.launches() || count == nullptr || loop.getPreCond() == nullptr) return;
  const QualType type = count->getType();
  Expr* one = IntegerLiteral::Create(site.context, llvm::APInt(site.context.getIntWidth(type), 1),
                                     type, site.where());
  loop.setNumIterations(new (site.context) ConditionalOperator(
      loop.getPreCond(), site.where(), count, site.where(), one, type, VK_PRValue, OK_Ordinary));
}

}  // namespace gantry::repairs
