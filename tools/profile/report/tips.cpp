// Advice in words.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "base/diagnostics.h"
#include "report/sheet.h"

namespace gantry::profile {
namespace {

using base::format;

struct Wording {
  Waste waste;
  const char* pattern;
  const char* problem;  ///< Follows the variable.
  const char* fix;
  const char* fix_for_mapping = fix;
};

constexpr const char* kMapOnce =
    "map it once, with 'target data' or 'target enter data' outside the loop";

constexpr std::array kWordings{
    Wording{Waste::kSentAgain, "duplicate_transfer", "is sent again with the same bytes",
            "unless a kernel changes it, send it only after the host has changed it",
            "unless a kernel changes it, map it once, with 'target data' or 'target enter data' "
            "outside the loop"},
    Wording{Waste::kResetFromHost, "duplicate_transfer", "is reset by sending the same bytes again",
            "set it on the device, in a kernel or with omp_target_memset",
            "set it in a kernel, and map it with 'from'"},
    Wording{Waste::kFetchedAgain, "duplicate_transfer", "is fetched again with the same bytes",
            "fetch it only after a kernel has changed it"},
    Wording{Waste::kSentBackUnchanged, "round_trip", "makes a round trip, unchanged by the host",
            "do not send it back: the device still has it",
            "keep it on the device with 'target data'"},
    Wording{Waste::kFetchedUnchanged, "round_trip", "makes a round trip, unchanged by the device",
            "do not fetch it: map it with 'to', not 'tofrom'"},
    Wording{Waste::kRepeatedAllocation, "repeated_allocation", "is allocated again",
            "allocate it once, outside the loop", kMapOnce},
    Wording{Waste::kUnusedAllocation, "unused_allocation",
            "is allocated but never used by a kernel", "remove the allocation",
            "remove the mapping, or move it to the kernels that need it"},
    Wording{Waste::kOverwrittenUnused, "unused_transfer",
            "is sent but overwritten before any kernel runs", "remove this transfer",
            "map it with 'alloc', not 'to'"},
    Wording{Waste::kSentUnused, "unused_transfer", "is sent but never used by a kernel",
            "remove this transfer", "remove the mapping, or move it to the kernels that need it"},
};

void word_launch_advice(const Advice& advice, Sheet::Tip& tip) {
  tip.pattern = "small_launch";
  if (advice.waste == Waste::kShortLaunches) {
    tip.problem = format("launches too small for the device: %s run for under %s each",
                         count_text(advice.count).c_str(), duration_text(kShortKernel).c_str());
    tip.fix = "give each launch more work: move the loop into the region, or join regions";
    return;
  }
  tip.problem =
      format("launch too small for the device: %u team%s for %d processors (%s)", advice.teams,
             advice.teams == 1 ? "" : "s", advice.processors, times(advice.count).c_str());
  tip.fix = "use 'teams distribute parallel for', collapse nested loops, or raise 'num_teams'";
}

/// Data that stays on the device needs the copies that its mappings used to make.
std::string updates_for(const Advice& advice, const Site& site) {
  const std::string name = site.variable.empty() ? "..." : site.variable;
  std::string text;
  if (advice.history.changes_on_host)
    text += format("; add 'target update to(%s)' after each change on the host", name.c_str());
  if (advice.history.changes_on_device)
    text += format("; add 'target update from(%s)' before the host uses it", name.c_str());
  return text;
}

std::string fix_for(const Advice& advice, const Wording& wording, const Site& site) {
  std::string fix = advice.is_mapping ? wording.fix_for_mapping : wording.fix;
  switch (advice.waste) {
    case Waste::kSentAgain:
    case Waste::kSentBackUnchanged:
    case Waste::kRepeatedAllocation:
      if (advice.is_mapping) return fix + updates_for(advice, site);
      return advice.waste == Waste::kSentBackUnchanged && advice.count < advice.occasions
                 ? "send it only after the host has changed it"
                 : fix;
    case Waste::kFetchedUnchanged:
      return advice.count < advice.occasions ? "fetch it only after a kernel has changed it" : fix;
    case Waste::kUnusedAllocation:
    case Waste::kOverwrittenUnused:
    case Waste::kSentUnused:
      if (advice.count >= advice.occasions) return fix;
      return format("skip it in those %s of its %s runs, with an 'if' clause",
                    count_text(advice.count).c_str(), count_text(advice.occasions).c_str());
    default:
      return fix;
  }
}

Sheet::Tip tip_for(const Advice& advice, const Site& site) {
  Sheet::Tip tip{.saving = advice.saving,
                 .place = site,
                 .site = advice.site,
                 .count = advice.count,
                 .bytes = advice.bytes};
  const auto* const wording = std::ranges::find(kWordings, advice.waste, &Wording::waste);
  if (wording == kWordings.end()) {
    word_launch_advice(advice, tip);
    return tip;
  }
  const std::string subject = site.variable.empty() ? "data" : "'" + site.variable + "'";
  tip.pattern = wording->pattern;
  tip.problem = format("%s %s (%s, %s)", subject.c_str(), wording->problem,
                       times(advice.count).c_str(), bytes_text(advice.bytes).c_str());
  tip.fix = fix_for(advice, *wording, site);
  return tip;
}

Sheet::Tip tip_for(const KernelAdvice& advice, const KernelTotal& kernel, Site place) {
  if (advice.line != 0) {
    place.file = advice.file;
    place.line = advice.line;
  }
  place.variable = advice.variable;
  return {.pattern = advice.pattern,
          .saving = std::llround(advice.saving * base::kSecond),
          .place = std::move(place),
          .problem = advice.problem,
          .fix = advice.fix,
          .site = kernel.site,
          .count = kernel.count};
}

}  // namespace

// A small input on the simulator stands for a large one on the GPU, which repeats its kernels far
// more than it moves data. So advice on a kernel is measured against the kernels alone.
std::vector<Sheet::Tip> tips_for(const Profile& profile) {
  const Recording& recording = profile.recording;
  const Modelled& model = profile.modelled;
  const double run = model.gpu != nullptr ? model.device_time : recording.end() - recording.start();
  std::vector<Sheet::Tip> tips;
  for (const Advice& advice : profile.findings.advice) {
    if (advice.saving >= profile.least_saving * run)
      tips.push_back(tip_for(advice, recording.sites()[advice.site]));
  }
  for (const KernelTotal& kernel : profile.totals.kernels) {
    const KernelCosts* costs = profile.costs_of(kernel);
    if (costs == nullptr) continue;
    for (const KernelAdvice& advice : costs->advice) {
      if (advice.saving >= profile.least_saving * model.kernel_seconds)
        tips.push_back(tip_for(advice, kernel, recording.sites()[kernel.site]));
    }
  }
  std::ranges::sort(tips, std::greater(), &Sheet::Tip::saving);
  return tips;
}

}  // namespace gantry::profile
