// An `if` without a modifier applies to `target` and to the `parallel` and `simd` that are combined
// with it. Clang tests it again in the kernel, which runs only if it is true, and so the kernel has
// to be ready for a region of one thread.
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void condition_of_a_kernel(Site& site) {
  if (!site.context.getLangOpts().OpenMPIsTargetDevice ||
      !isOpenMPTargetExecutionDirective(site.kind()))
    return;
  for (OMPClause* clause : site.directive.clauses()) {
    auto* condition = dyn_cast<OMPIfClause>(clause);
    if (condition != nullptr && condition->getNameModifier() == llvm::omp::OMPD_unknown)
      *condition->children().begin() = site.number(1);
  }
}

}  // namespace gantry::repairs
