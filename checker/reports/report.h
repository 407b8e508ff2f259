// What `gantry check` prints.
#pragma once

#include <string>
#include <vector>

#include "checker/findings/finding.h"
#include "tools/common/program.h"
#include "tools/common/terminal.h"

namespace gantry::command {

struct CheckReport {
  check::Log log;  ///< Without what is suppressed.
  check::Checks checks = check::kAllChecks;
  bool is_strict = false;
  bool lists_all = false;  ///< A long report has every finding in full, too.
  size_t suppressed = 0;
  size_t known = 0;  ///< From the baseline.
  std::vector<std::string> unused_suppressions;
  Ending ending;

  check::Severity severity_of(const check::Finding& finding) const;
  size_t count(check::Severity severity) const;

  /// Why the program, or a part of it, was not checked. Empty if it was.
  std::string why_unchecked() const;

  /// Whether every process ran to a good end, so that finding nothing means something.
  bool has_finished() const {
    return ending.signal == 0 && ending.status == 0 && log.unfinished == 0;
  }

  std::string as_text(const Palette& palette) const;
  std::string as_json() const;
  std::string as_sarif() const;

  /// The last line of the text.
  std::string summary(const Palette& palette) const;
};

}  // namespace gantry::command
