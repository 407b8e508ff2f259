// Running another program, without a shell.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace gantry::base {

struct Finished {
  std::string output;
  std::string errors;
  int start_error = 0;  ///< An errno if it could not be started.
  int signal = 0;       ///< That ended it.
  int status = 0;       ///< Also 0 if the program's own handling of SIGCHLD took it away.
};

/// Runs `command` without LD_PRELOAD and waits for it. A first word with no slash is looked up in
/// PATH. `when_slow` is called if the program is still running after two seconds.
Finished run_program(std::span<const std::string> command, std::span<const std::byte> input,
                     void (*when_slow)() = nullptr);

}  // namespace gantry::base
