// AMD's names for what code is built for and what a GPU runs, such as "gfx90a:sramecc+:xnack-".
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace gantry::hsa {

/// Code that leaves a feature open runs either way. A GPU that leaves it open does not have it.
enum class Feature : uint8_t { kOpen, kOff, kOn };

struct TargetId {
  std::string processor;  ///< "gfx90a", or a family such as "gfx11-generic".
  Feature sramecc = Feature::kOpen;
  Feature xnack = Feature::kOpen;  ///< Whether a kernel survives a page fault.

  /// As --offload-arch takes it.
  std::string text() const;

  bool operator==(const TargetId&) const = default;
};

/// Parses a name with its triple, such as "amdgcn-amd-amdhsa--gfx90a:xnack-".
std::optional<TargetId> parse_target_id(std::string_view name);

/// How well code suits a GPU that runs all of `offered`: 0 is not at all. Code for the very
/// processor beats code for its family, and then each feature that it was built for counts.
int rank_target(const TargetId& code, std::span<const TargetId> offered);

}  // namespace gantry::hsa
