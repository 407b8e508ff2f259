#include "backends/cuda/needs.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "abi/device_runtime.h"

namespace gantry::cuda {
namespace {

// Attributes in .nv.info, each with a function's symbol and a size.
constexpr uint8_t kFrameKey = 0x11;
constexpr uint8_t kStackKey = 0x12;
constexpr uint32_t kUnknownSize = UINT32_MAX;

/// A name ends with "_PRIORITY".
unsigned long priority_of(const std::string& name) {
  return std::strtoul(name.c_str() + name.rfind('_') + 1, nullptr, 10);
}

void note_variable(Needs& needs, std::string_view name) {
  if (const std::string_view prefix = abi::device::kStackPrefix; name.starts_with(prefix)) {
    const std::string bytes(name.substr(prefix.size()));
    needs.has_unbounded_stack = true;
    needs.known_frames = std::max(needs.known_frames, std::strtoul(bytes.c_str(), nullptr, 10));
  }
  const bool is_constructor = name.starts_with("__init_array_object_");
  if (!is_constructor && !name.starts_with("__fini_array_object_")) return;
  std::vector<std::string>& table = is_constructor ? needs.constructors : needs.destructors;
  const std::string entry(name);
  table.insert(std::ranges::upper_bound(table, priority_of(entry), {}, priority_of), entry);
}

}  // namespace

Needs needs_of(const Cubin& cubin) {
  Needs needs;
  for (const Cubin::Symbol& symbol : cubin.symbols()) note_variable(needs, symbol.name);
  for (const Cubin::Attribute& attribute : cubin.attributes(".nv.info")) {
    const uint32_t bytes = attribute.word(1);
    if (attribute.key == kStackKey && bytes == kUnknownSize) needs.has_unbounded_stack = true;
    if (attribute.key == kFrameKey && bytes != kUnknownSize) {
      needs.known_frames = std::max<size_t>(needs.known_frames, bytes);
    }
  }
  return needs;
}

Needs needs_of_ptx(std::string_view ptx) {
  constexpr std::string_view kAddressType = ".u64 ";
  constexpr auto kNowhere = std::string_view::npos;
  Needs needs;
  for (size_t at = ptx.find(kAddressType); at != kNowhere; at = ptx.find(kAddressType, at)) {
    at += kAddressType.size();
    note_variable(needs, ptx.substr(at, ptx.find_first_of(" ;,\n", at) - at));
  }
  return needs;
}

}  // namespace gantry::cuda
