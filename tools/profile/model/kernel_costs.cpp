#include "model/kernel_costs.h"

#include <algorithm>
#include <cmath>
#include <string_view>

namespace gantry::profile {
namespace {

using costs::Operation;

Counts counts_of(const Estimate& estimate, size_t index) {
  const costs::Row& row = estimate.sample.rows[index];
  const costs::WarpCounts& warps = estimate.counts[index];
  const double instructions = std::max(row.amount, 1U);
  const Times own = times_of(estimate.demands[index], estimate.placement, estimate.gpu);
  const Times& all = estimate.times;
  // Each part's share of the square of the total.
  const double weighted = own.memory * all.memory + own.cache * all.cache + own.banks * all.banks +
                          own.arithmetic * all.arithmetic + own.atomics * all.atomics +
                          own.latency * all.latency;
  Counts counts{.seconds = weighted == 0 ? 0 : weighted / all.total(),
                .memory_bytes = estimate.demands[index].memory_bytes,
                .lanes = instructions * row.lanes,
                .lane_slots = instructions * warps.requests * estimate.gpu.rules().warp_size};
  if (costs::is_access(row.operation) && row.is_shared) {
    counts.bank_conflicts = warps.transactions - warps.least;
  } else if (costs::is_access(row.operation)) {
    counts.requests = warps.requests;
    counts.bytes_requested = row.bytes;
    counts.sectors = warps.transactions;
  }
  if (row.operation == Operation::kAtomic) counts.atomics = row.lanes;
  counts.atomic_collisions = warps.collisions;
  if (row.operation == Operation::kBarrier) counts.barriers = instructions * warps.requests;
  if (row.operation == Operation::kBranch) {
    counts.branches = warps.requests;
    counts.divergent_branches = std::min(warps.transactions - warps.least, warps.requests);
  }
  if (row.operation == Operation::kInteger) counts.integer = counts.lanes;
  if (row.operation == Operation::kFloat32) counts.float32 = counts.lanes;
  if (row.operation == Operation::kFloat64) counts.float64 = counts.lanes;
  if (row.operation == Operation::kSpecial) counts.special = counts.lanes;
  return counts;
}

}  // namespace

void Counts::add(const Counts& other, double factor) {
  for (const auto& [name, field] : kCountFields) this->*field += factor * (other.*field);
}

void KernelCosts::add(const Estimate& estimate, uint64_t launches, double weight,
                      uint32_t directive_line) {
  const costs::Sample& sample = estimate.sample;
  for (size_t i = 0; i < sample.rows.size(); ++i) {
    const costs::Row& row = sample.rows[i];
    if (row.operation == Operation::kBlock) continue;
    const Counts counts = counts_of(estimate, i);
    const Target& target = estimate.targets[i];
    for (LineCosts* sum : {&total, &lines[{sample.files[row.file], row.line}]}) {
      sum->all.add(counts, weight);
      if (target.identity != 0 || !target.name.empty())
        sum->variables[target.name].add(counts, weight);
    }
  }
  for (KernelAdvice& found : advise(estimate, directive_line)) {
    found.saving *= weight;
    const auto same = std::ranges::find_if(advice, [&](const KernelAdvice& other) {
      return std::string_view(other.pattern) == found.pattern && other.file == found.file &&
             other.line == found.line && other.variable == found.variable;
    });
    if (same == advice.end()) {
      advice.push_back(std::move(found));
    } else {
      same->saving += found.saving;
    }
  }

  const Times& times = estimate.times;
  by_bound_[0] +=
      weight * std::hypot(std::hypot(times.memory, times.cache, times.banks), times.atomics);
  by_bound_[1] += weight * times.arithmetic;
  by_bound_[2] += weight * times.latency;
  by_bound_[3] += launches * kLaunchSeconds;
  is_exact &= sample.is_exact && launches == 1;
  if (weight * times.total() <= heaviest_) return;
  heaviest_ = weight * times.total();
  teams = estimate.placement.teams;
  threads = sample.threads;
  registers = sample.is_amd == estimate.gpu.is_amd ? sample.registers : 0;
  spilled_bytes = registers != 0 ? sample.spilled_bytes : 0;
  occupancy = estimate.placement.occupancy(estimate.gpu);
  fill = estimate.placement.fill(estimate.gpu);
}

const char* KernelCosts::bound() const {
  constexpr std::array kNames{"memory", "arithmetic", "latency", "launch"};
  return kNames[std::ranges::max_element(by_bound_) - by_bound_.begin()];
}

}  // namespace gantry::profile
