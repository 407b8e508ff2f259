#include "compiler/flang/strided_updates.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace gantry::flang {
namespace {

using llvm::StringRef;

/// The parts of `text` between the separators that are outside all parentheses.
llvm::SmallVector<StringRef> split_outside(StringRef text, char separator) {
  llvm::SmallVector<StringRef> parts;
  int depth = 0;
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    depth += static_cast<int>(text[i] == '(') - static_cast<int>(text[i] == ')');
    if (depth == 0 && text[i] == separator)
      parts.push_back(text.slice(std::exchange(start, i + 1), i));
  }
  parts.push_back(text.substr(start));
  return parts;
}

/// What stands in the parentheses that end `text`.
StringRef arguments_of(StringRef text) { return text.split('(').second.drop_back(); }

bool has_stride(StringRef item) {
  return any_of(split_outside(item, '%'), [](StringRef part) {
    return part.ends_with(")") &&
           any_of(split_outside(arguments_of(part), ','),
                  [](StringRef subscript) { return split_outside(subscript, ':').size() > 2; });
  });
}

std::string line_of(StringRef start, StringRef text, SourceForm form, const std::string& place) {
  constexpr size_t kFixedWidth = 66;
  const size_t width = form == SourceForm::kFixed ? kFixedWidth : text.size();
  std::string lines = place + (start + " " + text.take_front(width)).str();
  for (size_t at = width; at < text.size(); at += width)
    lines += ("\n" + start + "&" + text.substr(at, width)).str();
  return lines + "\n";
}

}  // namespace

std::optional<std::string> keep_strides(std::string_view statement, SourceForm form,
                                        const std::string& place) {
  if (!StringRef(statement).ltrim().starts_with("!$omp")) return std::nullopt;
  std::string text(statement);
  std::erase(text, ' ');
  StringRef clauses = text;
  if (!clauses.consume_front("!$omptargetupdate") && !clauses.consume_front("!$omptarget_update"))
    return std::nullopt;

  llvm::SmallVector<std::string> names;
  std::string directive = "target update ";
  const char* copied = clauses.begin();
  for (const StringRef clause : split_outside(clauses, ')')) {
    const StringRef name = clause.split('(').first.ltrim(',');
    if (name != "to" && name != "from") continue;
    for (const StringRef item :
         split_outside(split_outside(clause.split('(').second, ':').back(), ',')) {
      if (!has_stride(item)) continue;
      const std::string alias = "section_" + std::to_string(names.size() + 1);
      names.push_back(alias + "=>" + item.str());
      directive.append(std::exchange(copied, item.end()), item.begin()).append(alias);
    }
  }
  if (names.empty()) return std::nullopt;
  directive.append(copied, clauses.end());
  return line_of("     ", "associate(" + llvm::join(names, ",") + ")", form, place) +
         line_of("!$omp", directive, form, place) + line_of("     ", "end associate", form, place);
}

}  // namespace gantry::flang
