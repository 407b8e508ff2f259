#include "compiler/driver/ccache.h"

#include <cstdio>

namespace gantry::driver {
namespace {

std::string stamp_of(const Path& file) {
  std::error_code absent;
  return std::to_string(file_size(file, absent)) + "@" +
         std::to_string(last_write_time(file, absent).time_since_epoch().count());
}

}  // namespace

void identify_to_ccache(const Request& request, const Compiler& compiler, const Path& prefix,
                        Options& options) {
  if (compiler.is_flang() || !request.has("-E") || parent_program().filename() != "ccache") return;
  Words identity{std::to_string(compiler.release), stamp_of(compiler.path),
                 stamp_of(options.config), stamp_of(prefix / "lib/gantry/clang-22/repairs.so"),
                 stamp_of(prefix / "lib/gantry/clang-22/syntax-repairs.so")};
  for (const Device& device : request.devices) identity.push_back(name_of(device));
  append(identity, options.own);
  // ccache adds the preprocessor's messages to its key, and does not show them.
  std::fprintf(stderr, "gantry: compiler and devices: %s\n", join(identity, " ").c_str());
  // In its direct mode it would not even ask. This header ties that mode to the environment.
  options.given.insert(options.given.begin(),
                       {"-Xclang", "-include", "-Xclang", prefix / "lib/gantry/for-ccache.h"});
}

}  // namespace gantry::driver
