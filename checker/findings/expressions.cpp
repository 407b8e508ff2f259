#include "checker/findings/expressions.h"

#include <algorithm>
#include <cctype>
#include <string_view>

namespace gantry::check {
namespace {

bool is_in_name(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// Where the chain of names, subscripts and members that ends at `end` begins.
size_t start_of_chain(std::string_view text, size_t end) {
  for (;;) {
    for (int depth = 0; end > 0 && (depth > 0 || text[end - 1] == ']'); --end)
      depth += text[end - 1] == ']' ? 1 : text[end - 1] == '[' ? -1 : 0;
    while (end > 0 && is_in_name(text[end - 1])) --end;
    const std::string_view before = text.substr(0, end);
    if (!before.ends_with('.') && !before.ends_with("->")) return end;
    end -= before.ends_with('.') ? 1 : 2;
  }
}

size_t end_of_name(std::string_view text, size_t at) {
  while (at < text.size() && is_in_name(text[at])) ++at;
  return at;
}

/// The end of the last subscript in the chain that starts at `at`, or else of its first name.
size_t end_of_chain(std::string_view text, size_t at) {
  for (size_t end = at = end_of_name(text, at);; at = end_of_name(text, at)) {
    for (int depth = 0; at < text.size() && (depth > 0 || text[at] == '['); end = ++at)
      depth += text[at] == '[' ? 1 : text[at] == ']' ? -1 : 0;
    const std::string_view rest = text.substr(at);
    if (!rest.starts_with('.') && !rest.starts_with("->")) return end;
    at += rest.starts_with('.') ? 1 : 2;
  }
}

/// The pointer or array that a chain goes through last: "a[i].b" for "a[i].b[j].c".
std::string last_pointer_in(std::string_view chain) {
  if (chain.empty() || !is_in_name(chain.front()) || std::isdigit(chain.front()) != 0) return "";
  size_t end = chain.size();
  int depth = 0;
  for (size_t at = 1; at < chain.size(); ++at) {
    const bool is_step =
        chain[at] == '[' ? chain[at - 1] != ']' : chain.substr(at).starts_with("->");
    if (depth == 0 && is_step) end = at;
    depth += chain[at] == '[' ? 1 : chain[at] == ']' ? -1 : 0;
  }
  return std::string(chain.substr(0, end));
}

}  // namespace

// Clang puts an assignment at its operator, the read of a member at its name, and any other read
// at its beginning.
std::string variable_at(const Place& place) {
  if (is_fortran(place.file)) return "";  // Flang gives the column of the whole statement.
  const std::string_view text = place.text;
  if (place.column == 0 || place.column > text.size() || text.find("#pragma") != text.npos)
    return "";
  const auto chain_to = [&](size_t end) {
    const size_t begin = start_of_chain(text, end);
    return text.substr(begin, end - begin);
  };
  size_t at = place.column - 1;
  const bool is_operator = !is_in_name(text[at]) && text[at] != '(' &&
                           (text[at] != '*' || text.substr(at).starts_with("*="));
  if (is_operator && at > 0) {
    const std::string_view target = chain_to(text.find_last_not_of(" \t", at - 1) + 1);
    const std::string_view before = text.substr(0, target.data() - text.data());
    if (before.ends_with('*') && !target.ends_with(']')) return std::string(target);
    if (!target.empty() || text[at] == '=') return last_pointer_in(target);
  }
  const bool is_dereference = text[at] == '*';
  at = std::min(text.find_first_not_of("*+-( ", at), text.size());
  if (text.substr(end_of_name(text, at)).starts_with('(')) return "";
  if (is_dereference)
    return std::string(chain_to(std::min(text.find_first_of(" ;,)+=", at), text.size())));
  const bool is_member = start_of_chain(text, at) != at;
  return last_pointer_in(chain_to(is_member ? end_of_name(text, at) : end_of_chain(text, at)));
}

}  // namespace gantry::check
