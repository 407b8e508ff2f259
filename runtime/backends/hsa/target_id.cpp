#include "backends/hsa/target_id.h"

#include <algorithm>

#include "base/text.h"

namespace gantry::hsa {
namespace {

constexpr int kFeatureCount = 2;

std::string spell(const char* name, Feature feature) {
  if (feature == Feature::kOpen) return {};
  return std::string(":") + name + (feature == Feature::kOn ? '+' : '-');
}

bool set_feature(TargetId& id, std::string_view part) {
  if (!part.ends_with('+') && !part.ends_with('-')) return false;
  const std::string_view name = part.substr(0, part.size() - 1);
  if (name != "sramecc" && name != "xnack") return false;
  Feature& feature = name == "xnack" ? id.xnack : id.sramecc;
  if (feature != Feature::kOpen) return false;
  feature = part.ends_with('+') ? Feature::kOn : Feature::kOff;
  return true;
}

bool suits(Feature code, Feature gpu) { return code == Feature::kOpen || code == gpu; }

}  // namespace

std::string TargetId::text() const {
  return processor + spell("sramecc", sramecc) + spell("xnack", xnack);
}

std::optional<TargetId> parse_target_id(std::string_view name) {
  constexpr std::string_view kTriple = "amdgcn-amd-amdhsa--";
  if (!name.starts_with(kTriple) || name.ends_with(':')) return std::nullopt;
  name.remove_prefix(kTriple.size());
  TargetId id{.processor = std::string(base::take_until(name, ':'))};
  if (!id.processor.starts_with("gfx") ||
      id.processor.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") !=
          std::string::npos) {
    return std::nullopt;
  }
  while (!name.empty()) {
    if (!set_feature(id, base::take_until(name, ':'))) return std::nullopt;
  }
  return id;
}

int rank_target(const TargetId& code, std::span<const TargetId> offered) {
  const auto runs_code = [&](const TargetId& gpu) {
    return code.processor == gpu.processor && suits(code.sramecc, gpu.sramecc) &&
           suits(code.xnack, gpu.xnack);
  };
  if (std::ranges::none_of(offered, runs_code)) return 0;
  const int features =
      (code.sramecc != Feature::kOpen ? 1 : 0) + (code.xnack != Feature::kOpen ? 1 : 0);
  return 1 + features + (code.processor.ends_with("-generic") ? 0 : kFeatureCount + 1);
}

}  // namespace gantry::hsa
