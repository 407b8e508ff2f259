// An object that the host has made may be mapped, and then a kernel may call any of its virtual
// functions that is `declare target`. Clang leaves out those that no device code names. See
// virtual_calls.
#include <clang/AST/Attr.h>

#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

void virtual_functions(CXXRecordDecl& record) {
  ASTContext& context = record.getASTContext();
  if (!context.getLangOpts().OpenMPIsTargetDevice || !record.isCompleteDefinition()) return;
  for (CXXMethodDecl* method : record.methods()) {
    const auto device = OMPDeclareTargetDeclAttr::getDeviceType(method);
    if (!method->isVirtual() || isa<CXXDestructorDecl>(method) || !device ||
        device == OMPDeclareTargetDeclAttr::DT_Host || method->hasAttr<UsedAttr>())
      continue;
    method->addAttr(UsedAttr::CreateImplicit(context));
  }
}

}  // namespace gantry::repairs
