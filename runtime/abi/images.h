// What can be told of a device image from a glance at its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace gantry::abi {

enum class GpuVendor : uint8_t { kNone, kNvidia, kAmd };

struct ImageKind {
  GpuVendor vendor = GpuVendor::kNone;
  bool is_ir = false;             ///< LLVM bitcode, which is compiled when it is loaded.
  bool is_for_simulator = false;  ///< Built with --offload-arch=sim or sim-amd.
  std::string architecture;       ///< Such as "sm_90" or "gfx90a"; empty for IR or if unknown.
};

/// `image` may be damaged.
ImageKind describe_image(std::span<const std::byte> image);

/// For messages, such as "an NVIDIA GPU (sm_90)". Nothing if the image is for no known GPU.
std::string gpu_of_image(std::span<const std::byte> image);

}  // namespace gantry::abi
