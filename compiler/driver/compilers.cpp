#include "compiler/driver/compilers.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <set>

namespace gantry::driver {
namespace {

constexpr auto kLanguages = std::to_array<Language>({
    {"gantry-cc", Family::kClang, "gcc", "GANTRY_CLANG", "clang-22"},
    {"gantry-c++", Family::kClang, "g++", "GANTRY_CLANG", "clang-22"},
    {"gantry-fc", Family::kFlang, "flang", "GANTRY_FLANG", "flang-22"},
});

/// A compiler takes the first row of its family that it is new enough for.
constexpr auto kToolchains = std::to_array<Toolchain>({
    {Family::kClang, 23, "any-clang.cfg", /*is_repairable=*/false, /*sanitizes_cpu_image=*/true},
    {Family::kClang, 22, "gantry.cfg", /*is_repairable=*/true, /*sanitizes_cpu_image=*/true},
    {Family::kClang, 14, "any-clang.cfg"},
    {Family::kFlang, 23, "any-flang.cfg"},
    {Family::kFlang, 22, "flang.cfg", /*is_repairable=*/true},
    {Family::kFlang, 14, "any-flang.cfg"},
});

std::optional<Path> find_program(const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  for (const std::string& folder : is_path ? Words{""} : split(variable("PATH"), ":")) {
    Path path = Path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && !is_directory(path)) return path;
  }
  return std::nullopt;
}

/// A compiler keeps its own headers in a folder that is named for its release. Looking there saves
/// starting it, which takes some 20 ms. It tells nothing about a script or a cache in its place.
std::optional<int> release_by_headers(const Path& program) {
  const Path real = canonical(program);
  if (!matches(real.filename().string(), "clang* flang*") || std::ifstream(real).get() != '\x7f')
    return std::nullopt;
  std::set<int> releases;
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(real.parent_path() / "../lib/clang", absent))
    releases.insert(std::strtol(entry.path().filename().c_str(), nullptr, 10));
  return releases.size() == 1 ? std::optional(*releases.begin()) : std::nullopt;
}

/// The plugins suit the LLVM that they were built with, which need not be on PATH. A script or a
/// cache that has the compiler's name there is the user's choice.
std::optional<Path> find_usual(const Language& language) {
  std::optional<Path> on_path = find_program(language.usual_compiler);
  if (on_path && !release_by_headers(*on_path)) return on_path;
  const std::optional<Path> own = find_program(
      language.family == Family::kFlang ? GANTRY_LLVM_TOOLS "/flang" : GANTRY_LLVM_TOOLS "/clang");
  return own ? own : on_path;
}

int release_of(const std::string& name, const Path& program) {
  if (const std::optional<int> release = release_by_headers(program)) return *release;
  const int release =
      std::strtol(output_of({program, "-dumpversion"}).value_or("").c_str(), nullptr, 10);
  if (release == 0)
    throw Refusal("'" + name + " -dumpversion' does not print a compiler's version.");
  return release;
}

}  // namespace

const Language& language_of(std::string_view program) {
  const auto* language = std::ranges::find(kLanguages, program, &Language::program);
  if (language == kLanguages.end()) {
    throw Refusal(
        "a copy of the driver must be named gantry-cc, gantry-c++ or gantry-fc. "
        "A symbolic link may have any name.");
  }
  return *language;
}

Compiler describe_compiler(const Language& language, const std::string& name, const Path& path,
                           int release) {
  const auto* toolchain = std::ranges::find_if(kToolchains, [&](const Toolchain& row) {
    return row.family == language.family && row.first_release <= release;
  });
  if (toolchain == kToolchains.end()) {
    throw Refusal("'" + name + "' has version " + std::to_string(release) +
                  ", and Gantry needs release 14 or newer.");
  }
  return {language, name, path, release, *toolchain};
}

Compiler find_compiler(const Language& language) {
  std::string name = variable(language.variable);
  const std::optional<Path> path = name.empty() ? find_usual(language) : find_program(name);
  if (name.empty()) name = language.usual_compiler;
  if (!path) {
    throw Refusal("cannot find the compiler '" + name + "'. Install it, or name another in " +
                      language.variable + ".",
                  Refusal::kNotFound);
  }
  if (canonical(*path).filename().string().starts_with("gantry-"))
    throw Refusal("'" + name + "' is Gantry's own driver. Name the real compiler in " +
                  language.variable + ".");
  return describe_compiler(language, name, *path, release_of(name, *path));
}

}  // namespace gantry::driver
