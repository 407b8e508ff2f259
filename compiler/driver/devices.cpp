#include "compiler/driver/devices.h"

#include <cctype>

namespace gantry::driver {
namespace {

// The processors of release 22, which is the only one that builds for GPUs.
constexpr std::string_view kNvidiaGpus =
    "sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_88 sm_89 sm_90 sm_90a sm_100 sm_100a sm_101 sm_101a "
    "sm_103 sm_103a sm_110 sm_110a sm_120 sm_120a sm_121 sm_121a";
constexpr std::string_view kAmdGpus =
    "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 gfx950 gfx1010 gfx1011 gfx1012 "
    "gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 "
    "gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1200 gfx1201 gfx1250 gfx1251 gfx9-generic "
    "gfx9-4-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic";

[[noreturn]] void refuse_name(const std::string& name, std::string_view source) {
  std::string valid = "cpu, sim, sim-amd, native, and GPUs such as sm_90 or gfx90a";
  if (name.starts_with("sm")) valid = "these for NVIDIA: " + join(split(kNvidiaGpus, " "), ", ");
  if (name.starts_with("gf")) valid = "these for AMD: " + join(split(kAmdGpus, " "), ", ");
  throw Refusal(std::string(source) + ": there is no device '" + name + "'. The names are " +
                valid + ".");
}

Device parse_device(const std::string& name, std::string_view source) {
  if (name == "cpu") return {Vendor::kHost};
  if (name == "sim") return simulated(Vendor::kNvidia);
  if (name == "sim-amd") return simulated(Vendor::kAmd);
  if (matches(name, kNvidiaGpus)) return {Vendor::kNvidia, name};
  // Features follow a colon, as in gfx90a:xnack+. The compiler checks those.
  if (matches(name.substr(0, name.find(':')), kAmdGpus)) return {Vendor::kAmd, name};
  refuse_name(name, source);
}

}  // namespace

std::string triple_of(Vendor vendor) {
  if (vendor == Vendor::kHost) return GANTRY_HOST_TRIPLE;
  return vendor == Vendor::kNvidia ? "nvptx64-nvidia-cuda" : "amdgcn-amd-amdhsa";
}

std::optional<Vendor> vendor_of(std::string_view triple) {
  const auto architecture = [](std::string_view of) { return of.substr(0, of.find('-')); };
  for (const Vendor vendor : {Vendor::kHost, Vendor::kNvidia, Vendor::kAmd})
    if (architecture(triple_of(vendor)) == architecture(triple)) return vendor;
  return std::nullopt;
}

Device simulated(Vendor vendor) {
  return {vendor, vendor == Vendor::kNvidia ? "sm_80" : "gfx90a", /*is_simulated=*/true};
}

std::string name_of(const Device& device) {
  if (device.vendor == Vendor::kHost) return "cpu";
  if (device.is_simulated) return device.vendor == Vendor::kNvidia ? "sim" : "sim-amd";
  return device.processor.empty() ? "native" : device.processor;
}

Devices parse_devices(std::string_view list, std::string_view source) {
  Devices devices;
  for (std::string& name : split(list, ",; \t\r\n")) {
    for (char& letter : name) letter = std::tolower(static_cast<unsigned char>(letter));
    if (name == "native")
      devices.insert({{Vendor::kNvidia}, {Vendor::kAmd}});
    else
      devices.insert(parse_device(name, source));
  }
  if (devices.empty()) refuse_name("", source);
  return devices;
}

}  // namespace gantry::driver
