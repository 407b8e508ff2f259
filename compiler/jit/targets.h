// What gantry-jit can make of an image. Each function uses the image up.
#pragma once

#include <string>

namespace llvm {
class Module;
}

namespace gantry::jit {

/// Whether the code is for `gantry check`.
enum class Checking : bool { kOff, kOn };

/// A shared object for the simulator's engine, with the instructions of the host processor `cpu`.
std::string compile_for_simulator(llvm::Module& image, const std::string& cpu, Checking checking);

/// PTX for `gpu`, such as "sm_90".
std::string compile_for_nvidia(llvm::Module& image, const std::string& gpu);

/// A code object for `target`, such as "gfx90a:xnack-".
std::string compile_for_amd(llvm::Module& image, const std::string& target);

}  // namespace gantry::jit
