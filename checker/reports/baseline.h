// The findings of an earlier run, which are not to fail a build again.
#pragma once

#include <set>
#include <tuple>

#include "checker/findings/finding.h"

namespace gantry::command {

class Baseline {
 public:
  /// Reads what `gantry check --json` has written. Throws BadInput.
  void read(const std::string& path);

  /// A line is known by its text, so that edits above it change nothing.
  bool has(const check::Finding& finding) const;

 private:
  /// The check, the variable, the file and the line's text.
  std::set<std::tuple<std::string, std::string, std::string, std::string>> known_;
};

}  // namespace gantry::command
