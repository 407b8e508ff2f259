// gantry-jit: compiles a GPU image's IR when a program runs. It is a program of its own so that
// LLVM is never in the user's process.
#include <unistd.h>

#include <iostream>
#include <sstream>
#include <string>

#include "compiler/jit/targets.h"
#include "compiler/jit/toolchain.h"

namespace gantry::jit {
namespace {

constexpr const char* kUsage =
    "usage: gantry-jit sim|check [HOST-CPU] | sm_NN | gfxNNN[:FEATURE+]... < BITCODE > CODE";

std::string compile(const std::string& target, const std::string& host_cpu) {
  const bool is_simulated = target == "sim" || target == "check";
  if (!is_simulated && !target.starts_with("sm_") && !target.starts_with("gfx")) refuse(kUsage);
  std::ostringstream bitcode;
  bitcode << std::cin.rdbuf();
  llvm::Module& image = read_image(bitcode.view());
  if (is_simulated)
    return compile_for_simulator(image, host_cpu, target == "sim" ? Checking::kOff : Checking::kOn);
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
