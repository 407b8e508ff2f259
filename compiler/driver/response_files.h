// Arguments in files: `@FILE` on a command line, and the compilers' configuration files.
#pragma once

#include "compiler/driver/words.h"

namespace gantry::driver {

/// The arguments in a file's text. As for GCC and Clang, white space separates them, both kinds of
/// quotation mark group, and a backslash takes the next character as it is.
Words read_arguments(std::string_view text);

/// The text that read_arguments() turns into `words`, with a line for each.
std::string write_arguments(const Words& words);

/// Puts the arguments of each `@FILE` in its place, and of the files that those name. One that
/// cannot be read stays, for the compiler to report.
Words expand_response_files(const Words& words);

/// Moves the arguments of a command to a response file if they may be too long for the system.
Words within_size_limit(Words command);

}  // namespace gantry::driver
