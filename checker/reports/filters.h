// Which findings the user wants: lists of checks, and suppressions.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "checker/findings/finding.h"

namespace gantry::command {

/// Says what is wrong with something that the user has typed or saved.
struct BadInput : std::runtime_error {
  using runtime_error::runtime_error;
};

/// "unmapped, bounds, ..."
std::string check_names();

/// Reads a list such as "race, bounds". Throws BadInput.
check::Checks parse_checks(std::string_view list);

class Suppressions {
 public:
  /// Adds the rules in a file: CHECKS[:FILE[:LINE[:VARIABLE]]] on each line. Throws BadInput.
  void read(const std::string& path);

  /// Whether a rule, or a comment on one of the finding's lines, hides it.
  bool hide(const check::Finding& finding);

  /// Where the rules are that have hidden nothing, each as "file:line".
  std::vector<std::string> unused() const;

 private:
  struct Rule {
    std::string source;
    check::Checks checks = 0;
    std::string file;  ///< A shell pattern, as is `variable`.
    uint32_t line = 0;
    std::string variable;
    bool is_used = false;

    bool covers(const check::Finding& finding, const check::Place& place) const;
  };

  static Rule parse_rule(std::string_view text);

  std::vector<Rule> rules_;
};

}  // namespace gantry::command
