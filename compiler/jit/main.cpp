// gantry-jit: compiles a GPU image's IR when a program runs. It is a program of its own so that
// LLVM is never in the user's process.
#include <unistd.h>

#include <iostream>
#include <map>
#include <sstream>
#include <string>

#include "compiler/jit/targets.h"
#include "compiler/jit/toolchain.h"

namespace gantry::jit {
namespace {

constexpr const char* kUsage =
    "usage: gantry-jit sim|check|count [HOST-CPU] | [resources] sm_NN|gfxNNN[:FEATURE+]... "
    "< BITCODE > CODE";

std::string compile(const std::string& target, const std::string& processor) {
  const std::map<std::string, Instruments> simulated{{"sim", Instruments::kNone},
                                                     {"check", Instruments::kChecks},
                                                     {"count", Instruments::kCounters}};
  if (!simulated.contains(target) && target != "resources" && !target.starts_with("sm_") &&
      !target.starts_with("gfx"))
    refuse(kUsage);
  std::ostringstream bitcode;
  bitcode << std::cin.rdbuf();
  llvm::Module& image = read_image(bitcode.view());
  if (simulated.contains(target))
    return compile_for_simulator(image, processor, simulated.at(target));
  if (target == "resources") return measure_resources(image, processor);
  return target.starts_with("sm_") ? compile_for_nvidia(image, target)
                                   : compile_for_amd(image, target);
}

}  // namespace
}  // namespace gantry::jit

// This process compiles one image and ends. Freeing LLVM's objects first would only take time.
extern "C" int __lsan_is_turned_off() { return 1; }

int main(int count, char** words) {
  using namespace gantry::jit;
  if (count < 2 || count > 3 || isatty(STDIN_FILENO) != 0) refuse(kUsage);
  std::ios::sync_with_stdio(false);
  const std::string code = compile(words[1], count == 3 ? words[2] : "");
  if (!(std::cout << code << std::flush)) refuse("cannot write the compiled code");
}
