#include "abi/location.h"

#include <array>
#include <charconv>

namespace gantry::abi {
namespace {

/// Splits ";a;b;c;d;;" from the right, so that a semicolon in the first field does no harm.
std::optional<std::array<std::string_view, 4>> split(const char* text) {
  std::string_view rest = text == nullptr ? "" : text;
  if (rest.size() < 3 || !rest.starts_with(';') || !rest.ends_with(";;")) return std::nullopt;
  rest = rest.substr(1, rest.size() - 3);
  std::array<std::string_view, 4> fields;
  for (size_t i = fields.size() - 1; i > 0; --i) {
    const size_t separator = rest.rfind(';');
    if (separator == std::string_view::npos) return std::nullopt;
    fields[i] = rest.substr(separator + 1);
    rest = rest.substr(0, separator);
  }
  fields[0] = rest;
  if (fields[0] == "unknown" && fields[2] == "0") return std::nullopt;
  return fields;
}

bool is_fortran_file(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot != std::string_view::npos &&
         (name.substr(dot).starts_with(".f") || name.substr(dot).starts_with(".F"));
}

}  // namespace

std::optional<Source> source_of(const Location* where) {
  const auto fields = split(where == nullptr ? nullptr : where->text);
  if (!fields) return std::nullopt;
  const auto& [file, function, line, column] = *fields;
  Source source{.file = file, .function = function, .line = 0, .column = 0};
  // Flang does not name the file, so the procedure has to stand in for it.
  if (file == "FIRModule") source.file = function;
  std::from_chars(line.begin(), line.end(), source.line);
  std::from_chars(column.begin(), column.end(), source.column);
  return source;
}

std::string source_line(const Location* where) {
  const std::optional<Source> source = source_of(where);
  return source ? std::string(source->file) + ":" + std::to_string(source->line) : "";
}

std::string message_prefix(const Location* where) {
  const std::string line = source_line(where);
  return line.empty() ? line : line + ": ";
}

std::string mapped_expression(const char* map_name) {
  const auto fields = split(map_name);
  if (!fields) return "";
  // Flang gives the file first. No Fortran variable has a dot, and every file that it takes has.
  const auto& [first, second, line, column] = *fields;
  if (second.find('.') != std::string_view::npos || !is_fortran_file(first))
    return std::string(first);
  return second == "unknown" ? "" : std::string(second);
}

std::string variable_name(const char* name) {
  // For a variable from an included file, Flang gives only a dump of its location.
  const bool is_symbol =
      name != nullptr && *name != ';' && !std::string_view(name).starts_with("loc(");
  return is_symbol ? name : mapped_expression(name);
}

}  // namespace gantry::abi
