// What the name of a kernel says of its target region.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gantry::abi {

struct KernelName {
  std::string_view function;  ///< As mangled.
  uint64_t line;
};

/// Reads __omp_offloading_DEVICE_FILE_FUNCTION_lLINE, which ends in _COUNT if a line has several.
std::optional<KernelName> parse_kernel_name(std::string_view name);

/// A symbol as code for an NVIDIA GPU has it: a byte that PTX forbids is $ and two hexadecimal
/// digits.
std::string name_in_ptx(std::string_view name);

}  // namespace gantry::abi
