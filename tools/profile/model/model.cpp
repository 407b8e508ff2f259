#include "model/model.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <string>

#include "simulator/costs/sample_json.h"

namespace gantry::profile {
namespace {

bool is_sound(const costs::Sample& sample) {
  return sample.teams > 0 && sample.processors > 0 && sample.threads > 0 &&
         sample.threads <= UINT16_MAX &&
         std::ranges::all_of(sample.rows,
                             [&](const costs::Row& row) { return row.file < sample.files.size(); });
}

}  // namespace

Model::Model(const Recording& recording, const Gpu* gpu) : recording_(recording) {
  read_samples();
  if (histories_.empty()) return;
  const bool is_amd = histories_.begin()->second.samples.front().sample.is_amd;
  result_.gpu = gpu != nullptr ? gpu : std::ranges::find(kGpus, is_amd, &Gpu::is_amd);
}

// A process keeps its id through exec, so a file may hold the samples of several recordings.
void Model::read_samples() {
  std::ifstream file(recording_.path().parent_path() /
                     (std::to_string(recording_.header().process) + costs::kFileSuffix));
  std::multimap<Nanoseconds, costs::Sample> by_time;
  for (std::string line; std::getline(file, line);) {
    try {
      costs::Sample sample = nlohmann::json::parse(line);
      if (!is_sound(sample)) {
        result_.lacks_samples = true;
      } else if (sample.time >= recording_.start() && sample.time <= recording_.end()) {
        by_time.emplace(sample.time, std::move(sample));
      }
    } catch (const nlohmann::json::exception&) {
      result_.lacks_samples = true;
    }
  }
  for (auto& [time, sample] : by_time) {
    if (const std::optional<SiteId> site = recording_.site_of_kernel(sample.kernel))
      histories_[*site].samples.push_back({.sample = std::move(sample)});
  }
}

bool Model::covers(int device) const {
  const auto found = recording_.devices().find(device);
  return result_.gpu != nullptr && found != recording_.devices().end() &&
         found->second.is_simulated();
}

Target Model::target_of(const costs::Row& row) const {
  if (!costs::is_access(row.operation)) return {};
  if (row.is_shared) return {.name = row.variable};
  if (!row.variable.empty()) {
    return {.name = row.variable,
            .identity = std::hash<std::string>()(row.variable) | 1,
            .bytes = static_cast<double>(row.variable_bytes)};
  }
  const auto after = allocations_.upper_bound(row.address);
  if (after == allocations_.begin()) return {};
  const auto& [address, target] = *std::prev(after);
  return row.address - address < target.bytes ? target : Target{};
}

// A launch is taken to be like the last counted one with as many teams, or else like the last of
// all.
double Model::launch(const Operation& kernel) {
  const auto found = histories_.find(kernel.site);
  if (found == histories_.end()) {
    result_.lacks_samples = true;
    return kLaunchSeconds;
  }
  auto& [samples, begun, last_by_teams] = found->second;
  for (; begun < samples.size() && samples[begun].sample.time <= kernel.device_end; ++begun)
    last_by_teams[samples[begun].sample.teams] = begun;
  const auto alike = last_by_teams.find(kernel.teams);
  Counted& counted =
      samples[alike != last_by_teams.end() ? alike->second : std::max<size_t>(begun, 1) - 1];
  if (!counted.estimate) {
    std::vector<Target> targets;
    targets.reserve(counted.sample.rows.size());
    for (const costs::Row& row : counted.sample.rows) targets.push_back(target_of(row));
    counted.estimate.emplace(counted.sample, std::move(targets), *result_.gpu);
  }
  const double weight = kernel.teams == 0 ? 1 : 1.0 * kernel.teams / counted.sample.teams;
  Use& use = counted.uses[kernel.device];
  ++use.launches;
  use.weight += weight;
  result_.kernel_seconds += weight * counted.estimate->times.total();
  return kLaunchSeconds + weight * counted.estimate->times.total();
}

Nanoseconds Model::time_of(const Entry& entry) {
  const Kind kind = entry.event.kind;
  double seconds = kAllocationSeconds;
  if (kind == Kind::kKernel) {
    seconds = launch(entry.as<Operation>());
  } else if (const auto& data = entry.as<DataOperation>(); is_transfer(kind)) {
    const Gpu& gpu = *result_.gpu;
    seconds = kCopySeconds +
              data.bytes / (kind == Kind::kFill ? gpu.memory_bandwidth : gpu.link_bandwidth);
  } else if (kind == Kind::kAllocate) {
    allocations_[data.device_address] = {.name = recording_.sites()[data.site].variable,
                                         .identity = data.device_address,
                                         .bytes = static_cast<double>(data.bytes)};
  } else {
    allocations_.erase(data.device_address);
  }
  const Nanoseconds time = std::llround(seconds * base::kSecond);
  result_.device_time += time;
  return time;
}

Modelled Model::finish() && {
  for (const auto& [site, history] : histories_) {
    for (const auto& [sample, estimate, uses] : history.samples) {
      if (!estimate) continue;
      for (const auto& [device, use] : uses) {
        KernelCosts& costs = result_.kernels[{site, device}];
        costs.add(*estimate, use.launches, use.weight, recording_.sites()[site].line);
        result_.lacks_registers |= costs.registers == 0;
      }
    }
  }
  return std::move(result_);
}

}  // namespace gantry::profile
