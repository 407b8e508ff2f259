// Clang attaches the pointers that a mapped lambda has captured, but not those of a lambda that it
// has captured in turn. Notes tell the runtime where those are.
#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

namespace {

const CXXRecordDecl* closure_type(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isLambda() ? record : nullptr;
}

class Walk {
 public:
  Walk(Site& site, Expr& outermost) : site_(site), outermost_(outermost) {}

  /// `closure` lies `start` bytes into the outermost one, or into the one that `depth` references
  /// lead to.
  void note_captures(const CXXRecordDecl& closure, uint64_t start, uint64_t depth, bool is_nested) {
    const ASTContext& context = site_.context;
    for (const FieldDecl* field : closure.fields()) {
      const uint64_t offset = start + context.getFieldOffset(field) / context.getCharWidth();
      const QualType type = field->getType();
      const CXXRecordDecl* inner = closure_type(type.getNonReferenceType());
      if (inner != nullptr && type->isReferenceType()) {
        note(depth, offset, context.getTypeSizeInChars(type.getNonReferenceType()).getQuantity());
        note_captures(*inner, 0, depth + 1, true);
      } else if (inner != nullptr) {
        note_captures(*inner, offset, depth, true);
      } else if (is_nested && (type->isPointerType() || type->isReferenceType())) {
        note(depth, offset, 0);
      }
    }
  }

 private:
  void note(uint64_t depth, uint64_t offset, uint64_t closure_bytes) {
    site_.note("__gantry_note_capture", {site_.address_of(&outermost_), site_.number(depth),
                                         site_.number(offset), site_.number(closure_bytes)});
  }

  Site& site_;
  Expr& outermost_;
};

}  // namespace

void nested_closures(Site& site) {
  if (!isOpenMPTargetExecutionDirective(site.kind()) || !site.launches()) return;
  for (Expr* captured : cast<CapturedStmt>(site.directive.getAssociatedStmt())->capture_inits()) {
    const CXXRecordDecl* closure =
        captured != nullptr && captured->isLValue() ? closure_type(captured->getType()) : nullptr;
    if (closure != nullptr)
      Walk(site, *captured).note_captures(*closure, 0, 0, /*is_nested=*/false);
  }
}

}  // namespace gantry::repairs
