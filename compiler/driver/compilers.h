// Which compiler is behind the driver, and what that one needs.
#pragma once

#include <string>

#include "compiler/driver/system.h"

namespace gantry::driver {

enum class Family { kClang, kFlang };

/// One of the driver's names.
struct Language {
  std::string_view program;
  Family family;
  const char* driver_mode;
  const char* variable;  ///< It names another compiler.
  const char* usual_compiler;
};

/// The language of `gantry-cc`, `gantry-c++` or `gantry-fc`.
const Language& language_of(std::string_view program);

/// What some releases of a compiler need, and what Gantry can do with them.
struct Toolchain {
  Family family;
  int first_release;
  const char* config;  ///< In the installation's `etc`.
  /// The plugins with the repairs suit it. GPU code is wrong without those, so only it gets a GPU.
  bool is_repairable = false;
  /// It links the program's sanitizer runtime into the image for the CPU device too.
  bool sanitizes_cpu_image = false;
};

struct Compiler {
  const Language& language;
  std::string name;  ///< As the user gave it.
  Path path;
  int release;
  const Toolchain& toolchain;

  bool is_flang() const { return language.family == Family::kFlang; }
};

/// Describes a compiler of a known release, or refuses one that is too old.
Compiler describe_compiler(const Language& language, const std::string& name, const Path& path,
                           int release);

/// Finds the compiler that the environment asks for, and its real release, whatever its name says.
Compiler find_compiler(const Language& language);

}  // namespace gantry::driver
