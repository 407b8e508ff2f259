// What gantry-jit can make of an image. Each function uses the image up.
#pragma once

#include <cstdint>
#include <string>

namespace llvm {
class Module;
}

namespace gantry::jit {

/// What simulated code does besides its work, for `gantry check` or `gantry profile`.
enum class Instruments : uint8_t { kNone, kChecks, kCounters };

/// A shared object for the simulator's engine, with the instructions of the host processor `cpu`.
std::string compile_for_simulator(llvm::Module& image, const std::string& cpu,
                                  Instruments instruments);

/// PTX for `gpu`, such as "sm_90".
std::string compile_for_nvidia(llvm::Module& image, const std::string& gpu);

/// A code object for `target`, such as "gfx90a:xnack-".
std::string compile_for_amd(llvm::Module& image, const std::string& target);

/// A line "KERNEL REGISTERS SPILLED-BYTES" for each kernel, from the code generator for `gpu`.
std::string measure_resources(llvm::Module& image, const std::string& gpu);

}  // namespace gantry::jit
