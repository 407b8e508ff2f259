// How the command ends.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

#include "tools/common/terminal.h"

namespace gantry::command {

/// The statuses that shells use.
enum class Failure { kGeneral = 1, kUsage = 2, kCannotExecute = 126, kNotFound = 127 };

/// Says why, on one line, and returns the exit status.
inline int give_up(Failure failure, const std::string& reason) {
  std::fprintf(stderr, "gantry: %s\n", printable(reason).c_str());
  return static_cast<int>(failure);
}

/// Writes a subcommand's result to standard output, and returns the exit status.
inline int print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return 0;
  }
  return give_up(Failure::kGeneral,
                 std::string("cannot write the output: ") + std::strerror(errno) + ".");
}

}  // namespace gantry::command
