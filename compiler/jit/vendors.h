// What an image says about its GPU, and what the vendors' math libraries ask about it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace llvm {
class Module;
}

namespace gantry::jit {

/// The functions that NVIDIA's driver gives a kernel.
inline constexpr std::array<std::string_view, 4> kFromNvidiaDriver{"vprintf", "malloc", "free",
                                                                   "__assertfail"};

/// Such as "sm_70" or "gfx90a".
std::string gpu_of(const llvm::Module& image);

uint32_t warp_size_of(const llvm::Module& image);

/// Replaces calls of __nvvm_reflect, and defines the missing __oclc_* constants, for exact math on
/// `gpu`. Returns whether there were any.
bool answer_library_questions(llvm::Module& image, const std::string& gpu);

}  // namespace gantry::jit
