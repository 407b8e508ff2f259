// Clang describes a section with gaps to the runtime without its row lengths, its plain indices or
// which member it is in. So a `target update` names only the first element of such a section, and
// notes tell the runtime the section's exact shape.
#include <clang/AST/ExprOpenMP.h>

#include "compiler/clang/repairs.h"

namespace gantry::repairs {

using namespace clang;

namespace {

/// The sections of a list item from the outermost dimension inwards. Indices may lie between them.
SmallVector<ArraySectionExpr*> sections_of(Expr* item) {
  SmallVector<ArraySectionExpr*> sections;
  for (item = item->IgnoreParenImpCasts(); isa<ArraySectionExpr, ArraySubscriptExpr>(item);) {
    auto* section = dyn_cast<ArraySectionExpr>(item);
    if (section != nullptr) sections.insert(sections.begin(), section);
    item = (section != nullptr ? section->getBase() : cast<ArraySubscriptExpr>(item)->getBase())
               ->IgnoreParenImpCasts();
  }
  return sections;
}

Expr* or_else(const Site& site, Expr* given, uint64_t usual) {
  return given != nullptr ? site.as_number(given) : site.number(usual);
}

Expr* first_element(const Site& site, Expr* item);

void note_dimension(Site& site, ArraySectionExpr& section) {
  const QualType whole = first_element(site, section.getBase())->getType();
  Expr* element = site.size_of(first_element(site, &section)->getType());
  Expr* step = or_else(site, section.getStride(), 1);
  Expr* count = section.getLength() != nullptr ? site.as_number(section.getLength()) : nullptr;
  // Clang makes a plain index after a section into a section without a colon.
  if (section.getColonLocFirst().isInvalid()) count = site.number(1);
  if (count == nullptr) {
    Expr* rest = site.arithmetic(site.arithmetic(site.size_of(whole), BO_Div, element), BO_Sub,
                                 or_else(site, section.getLowerBound(), 0));
    count = site.arithmetic(
        site.arithmetic(site.arithmetic(rest, BO_Add, step), BO_Sub, site.number(1)), BO_Div, step);
  }
  site.note("__gantry_note_dimension", {count, site.arithmetic(step, BO_Mul, element)});
}

/// The item with each section replaced by its first index.
Expr* first_element(const Site& site, Expr* item) {
  Expr* bare = item->IgnoreParenImpCasts();
  auto* section = dyn_cast<ArraySectionExpr>(bare);
  auto* element = dyn_cast<ArraySubscriptExpr>(bare);
  if (section == nullptr && element == nullptr) return bare;
  Expr* base = first_element(site, section != nullptr ? section->getBase() : element->getBase());
  const bool is_array = base->getType()->isArrayType();
  const QualType pointer =
      is_array ? site.context.getArrayDecayedType(base->getType()) : base->getType();
  if (base->isGLValue()) {
    base = ImplicitCastExpr::Create(site.context, pointer,
                                    is_array ? CK_ArrayToPointerDecay : CK_LValueToRValue, base,
                                    nullptr, VK_PRValue, {});
  }
  Expr* index = or_else(site, section != nullptr ? section->getLowerBound() : element->getIdx(), 0);
  return new (site.context) ArraySubscriptExpr(base, index, pointer->getPointeeType(), VK_LValue,
                                               OK_Ordinary, site.where());
}

template <class Clause>
void repair(Site& site, Clause& clause) {
  for (auto [variable, components, mapper] : clause.component_lists()) {
    Expr* item = components.front().getAssociatedExpression();
    const SmallVector<ArraySectionExpr*> sections = sections_of(item);
    const bool may_have_gaps =
        llvm::any_of(sections, [](ArraySectionExpr* one) { return one->getStride() != nullptr; }) ||
        llvm::any_of(components, [](const auto& one) { return one.isNonContiguous(); }) ||
        sections.size() > 1;
    if (sections.empty() || !may_have_gaps) continue;
    std::string name;
    llvm::raw_string_ostream stream(name);
    item->printPretty(stream, nullptr, site.context.getPrintingPolicy());
    Expr* first = first_element(site, item);
    site.note("__gantry_note_section", {site.address_of(first), site.text(";" + name + ";;0;0;;")});
    for (ArraySectionExpr* section : sections) note_dimension(site, *section);
    for (const auto& component : components) {
      auto& part = const_cast<OMPClauseMappableExprCommon::MappableComponent&>(component)
                       .AssociatedExpressionNonContiguousPr;
      part.setPointerAndInt(first_element(site, part.getPointer()), false);
    }
  }
}

}  // namespace

void strided_updates(Site& site) {
  if (site.kind() != llvm::omp::OMPD_target_update || !site.launches()) return;
  for (OMPClause* clause : site.directive.clauses()) {
    if (auto* to = dyn_cast<OMPToClause>(clause)) repair(site, *to);
    if (auto* from = dyn_cast<OMPFromClause>(clause)) repair(site, *from);
  }
}

}  // namespace gantry::repairs
