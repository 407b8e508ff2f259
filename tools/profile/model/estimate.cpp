#include "model/estimate.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace gantry::profile {
namespace {

using costs::Operation;
using costs::Row;

// Assumptions, in clocks.
constexpr double kLoadLatency = 400;
constexpr double kInstructionLatency = 4;
constexpr double kBarrierLatency = 30;
constexpr double kSpecialLanes = 8;

constexpr uint32_t kResidentTeams = 32;
constexpr uint32_t kRegisterGranule = 8;

uint32_t round_up(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit * unit; }

Placement place(const costs::Sample& sample, const Gpu& gpu) {
  using enum Placement::Limit;
  const uint32_t lanes = round_up(sample.threads, gpu.rules().warp_size);
  // Another vendor's registers say little.
  const uint32_t registers = sample.is_amd == gpu.is_amd ? sample.registers : 0;
  const auto [resident, limit] = std::min(
      {std::pair(gpu.resident_threads / lanes, kThreads), std::pair(kResidentTeams, kTeams),
       std::pair(gpu.registers / std::max(lanes * round_up(registers, kRegisterGranule), 1U),
                 kRegisters),
       std::pair(gpu.shared_bytes / std::max(sample.shared_bytes, 1U), kSharedMemory)});
  const double grown = std::floor(1.0 * sample.teams * gpu.processors / sample.processors);
  return {.teams = std::max<double>(sample.teams, std::min<double>(sample.most_teams, grown)),
          .threads = lanes,
          .resident_teams = std::max<double>(resident, 1),
          .limit = limit};
}

/// The clocks of a processor that one warp's pass through the row takes.
double issue_cycles(const Row& row, const Gpu& gpu) {
  const double lanes = gpu.rules().warp_size;
  switch (row.operation) {
    case Operation::kBlock:
      return 0;
    case Operation::kFloat32:
      return row.amount * lanes / (2 * gpu.float32_lanes);
    case Operation::kFloat64:
      return row.amount * lanes / (2 * gpu.float64_lanes);
    case Operation::kSpecial:
      return row.amount * lanes / kSpecialLanes;
    default:
      return std::max(row.amount, 1U) * lanes / gpu.issue_lanes;
  }
}

double latency_of(const Row& row) {
  if (row.operation == Operation::kBlock) return 0;
  if (row.operation == Operation::kBarrier) return row.amount * kBarrierLatency;
  return std::max(row.amount, 1U) * kInstructionLatency *
         (row.operation == Operation::kSpecial ? kSpecialLanes : 1);
}

}  // namespace

void Demand::add(const Demand& other, double factor) {
  for (const auto field : {&Demand::memory_bytes, &Demand::cache_bytes, &Demand::bank_passes,
                           &Demand::issue_cycles, &Demand::serial_atomics, &Demand::chain_cycles})
    this->*field = std::max(this->*field + factor * (other.*field), 0.0);
}

double Placement::occupancy(const Gpu& gpu) const {
  return std::min(resident_teams * threads / gpu.resident_threads, 1.0);
}

double Placement::fill(const Gpu& gpu) const {
  return std::min(teams / (resident_teams * gpu.processors), 1.0);
}

double Times::total() const {
  return std::hypot(std::hypot(memory, cache, banks), std::hypot(arithmetic, atomics, latency));
}

Times times_of(const Demand& demand, const Placement& placement, const Gpu& gpu) {
  const double busy = std::min<double>(placement.teams, gpu.processors);
  const double waves = std::max(placement.teams / (placement.resident_teams * gpu.processors), 1.0);
  return {
      .memory = demand.memory_bytes / gpu.memory_bandwidth,
      .cache = demand.cache_bytes / (gpu.cache_bytes_per_clock * busy / gpu.processors * gpu.clock),
      .banks = demand.bank_passes / (busy * gpu.clock),
      .arithmetic = demand.issue_cycles / (busy * gpu.clock),
      .atomics = demand.serial_atomics / gpu.clock,
      .latency = waves * demand.chain_cycles / gpu.clock};
}

Estimate::Estimate(const costs::Sample& sample, std::vector<Target> targets, const Gpu& gpu)
    : sample(sample), gpu(gpu), targets(std::move(targets)), placement(place(sample, gpu)) {
  add_rows();
  add_memory();
  for (const Demand& part : demands) demand.add(part, 1);
  times = times_of(demand, placement, gpu);
}

void Estimate::add_rows() {
  costs::WarpCounts block;
  bool has_loaded = false;
  for (const Row& row : sample.rows) {
    costs::WarpCounts own = row.by_rules[gpu.rules_index()];
    if (row.operation == Operation::kBlock) {
      // A rare block may have run in none of the iterations that were kept.
      if (own.requests == 0) own.requests = own.warps = row.lanes / gpu.rules().warp_size;
      block = own;
      has_loaded = false;
    }
    if (own.requests == 0) own = block;
    counts.push_back(own);

    Demand part{.issue_cycles = own.requests * issue_cycles(row, gpu)};
    double latency = latency_of(row);
    if (costs::is_access(row.operation) && row.is_shared) {
      part.bank_passes = own.transactions + own.collisions;
    } else if (costs::is_access(row.operation)) {
      part.cache_bytes = own.transactions * gpu.rules().sector_bytes;
      part.serial_atomics = row.hottest;
      // The loads of one block are in flight together.
      if (row.operation == Operation::kLoad && !std::exchange(has_loaded, true))
        latency += kLoadLatency;
    }
    const double passes = block.requests / std::max<double>(block.warps, sample.teams);
    part.chain_cycles =
        latency * std::max(passes * sample.teams / placement.teams, std::min(passes, 1.0));
    demands.push_back(part);
  }
}

// The caches are taken to be large enough that no byte is read or written twice in memory itself.
void Estimate::add_memory() {
  const auto key_of = [&](size_t i) {
    return std::pair(targets[i].identity, sample.rows[i].operation == Operation::kLoad);
  };
  std::map<std::pair<uint64_t, bool>, costs::WarpCounts> sums;
  for (size_t i = 0; i < demands.size(); ++i) {
    if (targets[i].identity == 0) continue;
    sums[key_of(i)].transactions += counts[i].transactions;
    sums[key_of(i)].least += counts[i].least;
  }
  least_memory_bytes.resize(demands.size());
  for (size_t i = 0; i < demands.size(); ++i) {
    if (targets[i].identity == 0 || counts[i].least == 0) continue;
    const auto share = [&](double costs::WarpCounts::* field) {
      return counts[i].*field * std::min<double>(gpu.rules().sector_bytes,
                                                 targets[i].bytes / (sums[key_of(i)].*field));
    };
    demands[i].memory_bytes = share(&costs::WarpCounts::transactions);
    least_memory_bytes[i] = share(&costs::WarpCounts::least);
  }
}

double Estimate::saving(const Demand& part) const {
  Demand rest = demand;
  rest.add(part, -1);
  return times.total() - times_of(rest, placement, gpu).total();
}

}  // namespace gantry::profile
