// Starting the user's program with Gantry as its OpenMP runtime.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

namespace gantry::command {

/// A program and its arguments. It ends with a null pointer.
using Command = char* const*;

/// A file of the installation that this command is part of, such as "lib/libgantry.so".
std::filesystem::path installed(const std::filesystem::path& relative);

/// Puts `entry` first in a list such as LD_PRELOAD. Programs get this process's environment.
void prepend_to_variable(const char* variable, std::string entry);

/// Makes programs load a library of the installation before all others.
void preload(const char* relative);

/// Becomes the program. Returns only if it cannot start, with the exit status, having said why.
int become_program(Command command);

/// Becomes one of the installation's own programs, such as "lib/gantry/gantry-inspect". Returns
/// only if it cannot start, in the same way.
int become_tool(const char* relative, std::vector<std::string> arguments);

/// How a program ended.
struct Ending {
  bool has_started = false;  ///< If not, the reason has been printed.
  pid_t process = 0;
  int status = 0;  ///< Its exit status, if it exited.
  int signal = 0;  ///< The signal that ended it, or 0.
};

/// Runs the program as a child on the same standard streams, and waits for it. Ctrl-C and other
/// signals that would end this process go to the program instead, so a report can follow.
Ending run_child(Command command);

/// Flushes the output and ends as the program did: dies of its signal, or returns its status.
int pass_on(const Ending& ending);

}  // namespace gantry::command
