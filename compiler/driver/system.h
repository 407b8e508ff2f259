// Files, variables and other programs, as the driver uses them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "compiler/driver/words.h"

namespace gantry::driver {

using Path = std::filesystem::path;

/// A variable of the environment, without the white space around it. It is empty if it is not set.
std::string variable(const char* name);

/// The whole of a file or pipe, or nothing if it cannot be read.
std::optional<std::string> read_file(const Path& file);

/// Whether something is there. A folder that cannot be searched has nothing.
bool is_present(const Path& path);

/// The name of a file with this content, which lasts while this process or what it starts runs.
Path temporary_file(std::string_view content);

/// The program that started this one.
Path parent_program();

/// What `command` prints, or nothing if it fails.
std::optional<std::string> output_of(const Words& command);

/// Replaces this process with `command`, whose first word is a path.
[[noreturn]] void become(const Words& command);

}  // namespace gantry::driver
