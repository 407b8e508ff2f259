#include "abi/images.h"

#include <elf.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <string_view>

#include "abi/bytes.h"

namespace gantry::abi {
namespace {

bool contains(std::string_view bytes, std::string_view text) {
  return memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
}

/// Bitcode keeps its triple and its symbols' names as plain text, in its string table.
ImageKind describe_ir(std::string_view bytes) {
  ImageKind kind{.is_ir = true, .is_for_simulator = contains(bytes, "__gantry_for_simulator")};
  if (contains(bytes, "nvptx64-nvidia-cuda")) {
    kind.vendor = GpuVendor::kNvidia;
  } else if (contains(bytes, "amdgcn-amd-amdhsa")) {
    kind.vendor = GpuVendor::kAmd;
  }
  return kind;
}

/// From ABI version 8, which CUDA 13 writes, the number is one byte further up.
std::string nvidia_architecture(const Elf64_Ehdr& header) {
  const unsigned shift = header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  return "sm_" + std::to_string((header.e_flags >> shift) & 0xff);
}

/// The metadata names the target, which spares a table of every processor's number.
std::string amd_architecture(std::string_view bytes) {
  constexpr std::string_view kTriple = "amdgcn-amd-amdhsa--";
  const size_t start = bytes.find(kTriple);
  if (start == std::string_view::npos) return {};
  const std::string_view rest = bytes.substr(start + kTriple.size(), 64);
  const auto is_part = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == ':' || c == '+' || c == '-';
  };
  return {rest.begin(), std::ranges::find_if_not(rest, is_part)};
}

}  // namespace

ImageKind describe_image(std::span<const std::byte> image) {
  const std::string_view bytes = as_text(image);
  if (bytes.starts_with("BC\xc0\xde")) return describe_ir(bytes);
  const auto header = read_record<Elf64_Ehdr>(image, 0);
  if (!header || !bytes.starts_with(ELFMAG)) return {};
  if (header->e_machine == EM_CUDA) {
    return {.vendor = GpuVendor::kNvidia, .architecture = nvidia_architecture(*header)};
  }
  if (header->e_machine != EM_AMDGPU) return {};
  return {.vendor = GpuVendor::kAmd, .architecture = amd_architecture(bytes)};
}

std::string gpu_of_image(std::span<const std::byte> image) {
  const ImageKind kind = describe_image(image);
  if (kind.vendor == GpuVendor::kNone) return {};
  const std::string gpu = kind.vendor == GpuVendor::kNvidia ? "NVIDIA GPU" : "AMD GPU";
  if (kind.is_for_simulator) return "a simulated " + gpu;
  if (kind.is_ir) return "an " + gpu + ", as LLVM IR";
  return "an " + gpu + (kind.architecture.empty() ? "" : " (" + kind.architecture + ")");
}

}  // namespace gantry::abi
