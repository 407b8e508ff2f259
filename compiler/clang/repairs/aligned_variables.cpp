// Clang forgets the alignment of a local variable that a GPU's threads may share. An annotation
// takes it to aligned_shared_variables.
#include <clang/AST/Attr.h>
#include <clang/Basic/TargetInfo.h>

#include "compiler/clang/repairs.h"
#include "compiler/passes/compilation.h"

namespace gantry::repairs {

using namespace clang;

void aligned_variables(VarDecl& variable) {
  constexpr int64_t kAlwaysGiven = 8;
  ASTContext& context = variable.getASTContext();
  if (!context.getTargetInfo().getTriple().isGPU() || !variable.hasLocalStorage() ||
      variable.getType()->isDependentType())
    return;
  const int64_t alignment = context.getDeclAlign(&variable).getQuantity();
  if (alignment <= kAlwaysGiven) return;
  variable.addAttr(AnnotateAttr::CreateImplicit(
      context, (passes::kAlignmentAnnotation + Twine(alignment)).str(), nullptr, 0));
}

}  // namespace gantry::repairs
