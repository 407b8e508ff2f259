// The devices that a build can be for, and their names.
#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>

#include "compiler/driver/words.h"

namespace gantry::driver {

/// Whose machine code or IR a device runs.
enum class Vendor { kHost, kNvidia, kAmd };

struct Device {
  Vendor vendor;
  /// As the compiler names it. It is empty for the CPU device, and for a GPU that is not yet known.
  std::string processor = {};
  bool is_simulated = false;

  auto operator<=>(const Device&) const = default;
};

using Devices = std::set<Device>;

/// The triple that the compilers know the vendor's code by.
std::string triple_of(Vendor vendor);

/// Takes a triple in any spelling, from `nvptx64` to `nvptx64-nvidia-cuda`.
std::optional<Vendor> vendor_of(std::string_view triple);

/// The simulator of a vendor's GPUs.
Device simulated(Vendor vendor);

/// The name that --offload-arch takes for the device.
std::string name_of(const Device& device);

/// The devices in a list of names, where `native` stands for a GPU of each vendor that is not yet
/// known. It refuses an unknown name, and blames `source` for that.
Devices parse_devices(std::string_view list, std::string_view source);

}  // namespace gantry::driver
