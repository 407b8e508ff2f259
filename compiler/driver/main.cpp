// gantry-cc, gantry-c++ and gantry-fc: Clang or Flang, with what Gantry and the devices need.
#include <cstdio>
#include <cstdlib>

#include "compiler/driver/ccache.h"
#include "compiler/driver/config_files.h"
#include "compiler/driver/find_devices.h"
#include "compiler/driver/options.h"
#include "compiler/driver/response_files.h"
#include "compiler/driver/stand_ins.h"

namespace gantry::driver {
namespace {

/// Runs the tool of that name that belongs to the compiler which started us.
[[noreturn]] void run_real_tool(const Path& name, const Words& arguments) {
  Words command{parent_program().replace_filename(name)};
  // A user who repeats one of the compiler's steps from a shell gets the usual release's.
  if (!is_present(command[0])) command[0] = GANTRY_LLVM_TOOLS / name;
  append(command, arguments);
  become(within_size_limit(command));
}

int run_compiler(const Words& words) {
  const Path self = std::filesystem::read_symlink("/proc/self/exe");
  const Path prefix = self.parent_path().parent_path();
  const Compiler compiler = find_compiler(language_of(self.filename().string()));
  // The run paths in the older releases' configuration would make them link.
  if (words == Words{"-v"})
    become({compiler.path, std::string("--driver-mode=") + compiler.language.driver_mode, "-v"});

  Request request = parse_request(expand_printed_configs(words), variable("GANTRY_OFFLOAD_ARCH"));
  find_devices(request, compiler, prefix);
  Options options = options_for(request, compiler, find_installation(prefix, compiler, request));
  if (request.prints_config) {
    const bool has_failed = std::fputs(print_config(request, options).c_str(), stdout) < 0;
    return has_failed || std::fflush(stdout) != 0 ? 1 : 0;
  }
  identify_to_ccache(request, compiler, prefix, options);
  if (!options.first_on_path.empty())
    setenv("PATH", (options.first_on_path.string() + ":" + variable("PATH")).c_str(), 1);
  if (!options.sanitizer.empty()) setenv("__GANTRY_SANITIZE", options.sanitizer.c_str(), 1);
  become(within_size_limit(command_for(compiler, options)));
}

int run(const Path& name, const Words& words) {
  if (name == "clang-linker-wrapper") run_real_tool(name, repair_link(words));
  if (name == "llvm-offload-binary") run_real_tool(name, mark_images(words));
  return run_compiler(words);
}

}  // namespace
}  // namespace gantry::driver

int main(int count, char** words) {
  using namespace gantry::driver;
  try {
    return run(Path(words[0]).filename(), expand_response_files({words + 1, words + count}));
  } catch (const Refusal& refusal) {
    std::fprintf(stderr, "gantry: %s\n", refusal.what());
    return refusal.status;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "gantry: %s\n", failure.what());
    return 1;
  }
}
