// gantry check
#pragma once

#include <string>
#include <vector>

#include "tools/common/program.h"

namespace gantry::command {

struct CheckOptions {
  bool strict = false;
  bool json = false;
  bool sarif = false;
  bool all = false;
  std::string baseline;           ///< A file.
  std::string output;             ///< A file for the report.
  std::vector<std::string> only;  ///< Lists of checks, as typed.
  std::vector<std::string> skip;
  std::vector<std::string> suppressions;  ///< Files.
};

/// Runs the program under the checker and reports. Returns the exit status.
int check_program(const CheckOptions& options, Command command);

}  // namespace gantry::command
