#include "model/kernel_advice.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <map>
#include <optional>
#include <tuple>

#include "base/diagnostics.h"

namespace gantry::profile {
namespace {

using base::format;
using costs::Operation;
using costs::Row;
using costs::WarpCounts;

/// A row that starts in the middle of a sector wastes less than this.
constexpr double kLeastWaste = 1.6;
constexpr int64_t kLargestStruct = 128;
constexpr double kLeastDivergence = 0.25;
constexpr double kLeastIdleShare = 0.2;
constexpr double kLeastRepeats = 16;

class Finder {
 public:
  Finder(const Estimate& estimate, uint32_t directive_line)
      : estimate_(estimate), rows_(estimate.sample.rows), directive_line_(directive_line) {}

  std::vector<KernelAdvice> run() {
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (!costs::is_access(rows_[i].operation)) continue;
      if (rows_[i].operation == Operation::kAtomic) {
        judge_atomic(i);
      } else {
        rows_[i].is_shared ? judge_banks(i) : judge_coalescing(i);
      }
    }
    judge_branches();
    std::vector<KernelAdvice> all;
    for (auto& [key, found] : found_) {
      found.advice.saving = estimate_.saving(found.waste);
      all.push_back(std::move(found.advice));
    }
    if (std::optional<KernelAdvice> advice = judge_occupancy()) all.push_back(std::move(*advice));
    return all;
  }

 private:
  struct Found {
    KernelAdvice advice;
    Demand waste;
  };

  /// An unrolled loop has several rows for one access of the source.
  void blame(size_t index, const char* pattern, const Demand& waste, std::string problem,
             std::string fix) {
    const Row& row = rows_[index];
    const Target& target = estimate_.targets[index];
    const Found first{.advice = {.pattern = pattern,
                                 .file = estimate_.sample.files[row.file],
                                 .line = row.line,
                                 .variable = target.name,
                                 .problem = std::move(problem),
                                 .fix = std::move(fix)}};
    found_.try_emplace({pattern, row.file, row.line, target.identity}, first)
        .first->second.waste.add(waste, 1);
  }

  std::string subject_of(size_t index) const {
    const std::string& name = estimate_.targets[index].name;
    if (!name.empty()) return "'" + name + "'";
    return rows_[index].is_shared ? "a team's shared memory" : "an array";
  }

  bool is_runtimes(const Row& row) const { return row.line == directive_line_; }

  /// How often each thread passes the row.
  double repeats_of(size_t index) const {
    const WarpCounts& counts = estimate_.counts[index];
    return counts.warps == 0 ? 0 : counts.requests / counts.warps;
  }

  /// How often each thread goes round the kernel's longest loop, on the real GPU.
  double most_repeats() const {
    double most = 0;
    std::map<std::tuple<uint32_t, uint64_t, Operation>, double> unrolled;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (is_runtimes(rows_[i]) || rows_[i].operation == Operation::kBlock) continue;
      most = std::max(most, repeats_of(i));
      if (const uint64_t identity = estimate_.targets[i].identity; identity != 0)
        most = std::max(most,
                        unrolled[{rows_[i].line, identity, rows_[i].operation}] += repeats_of(i));
    }
    return most * estimate_.sample.teams / estimate_.placement.teams;
  }

  /// Whether the same line walks through other memory in order, as in a transpose.
  bool has_coalesced_partner(size_t index) const {
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].line == rows_[index].line && estimate_.targets[i].identity != 0 &&
          rows_[i].stride != 0 && !is_wasteful(i))
        return true;
    }
    return false;
  }

  bool is_wasteful(size_t index) const {
    const WarpCounts& counts = estimate_.counts[index];
    return counts.transactions >= kLeastWaste * counts.least &&
           counts.transactions >= counts.least + 1.5 * counts.requests;
  }

  std::string fix_for_stride(size_t index) const {
    const int64_t stride = std::abs(rows_[index].stride);
    if (stride == 0)
      return "sort or renumber the indices, so that neighbouring iterations use neighbouring "
             "elements";
    if (stride <= kLargestStruct) {
      return "make it a struct of arrays: keep the elements that the loop uses next to each other";
    }
    if (most_repeats() >= kLeastRepeats) {
      return "collapse the loops or swap them, so that the parallel index is the one along which "
             "the array is contiguous";
    }
    if (has_coalesced_partner(index)) {
      return "store it transposed, or pass it through a tile that the team shares, so that both "
             "arrays are used in order";
    }
    return "swap the loops, so that the innermost parallel index is the one along which the array "
           "is contiguous";
  }

  void judge_coalescing(size_t index) {
    const WarpCounts& counts = estimate_.counts[index];
    if (estimate_.targets[index].identity == 0 || !is_wasteful(index)) return;
    const Demand& demand = estimate_.demands[index];
    const Row& row = rows_[index];
    const std::string distance = row.stride == 0
                                     ? "at scattered places"
                                     : format("%" PRId64 " bytes apart", std::abs(row.stride));
    blame(index, "uncoalesced_access",
          {.memory_bytes = std::max(demand.memory_bytes - estimate_.least_memory_bytes[index], 0.0),
           .cache_bytes = demand.cache_bytes * (1 - counts.least / counts.transactions)},
          format("neighbouring threads %s %s %s, which moves %.1f times the bytes",
                 row.operation == Operation::kLoad ? "read" : "write", subject_of(index).c_str(),
                 distance.c_str(), counts.transactions / counts.least),
          fix_for_stride(index));
  }

  void judge_banks(size_t index) {
    const WarpCounts& counts = estimate_.counts[index];
    if (is_runtimes(rows_[index]) || counts.transactions < kLeastWaste * counts.least) return;
    blame(index, "bank_conflict", {.bank_passes = counts.transactions - counts.least},
          format("%.0f threads at a time use one bank of %s", counts.transactions / counts.least,
                 subject_of(index).c_str()),
          "make each row of the array one element longer, or let neighbouring threads use "
          "neighbouring elements");
  }

  void judge_atomic(size_t index) {
    const Row& row = rows_[index];
    const double collisions = estimate_.counts[index].collisions;
    // One atomic from each team is what a reduction would do too.
    const bool is_hot = row.is_shared ? 2 * collisions >= row.lanes && !is_runtimes(row)
                                      : estimate_.targets[index].identity != 0 &&
                                            row.hottest >= 2.0 * estimate_.sample.teams &&
                                            row.hottest >= estimate_.gpu.rules().warp_size;
    if (!is_hot) return;
    blame(index, "contended_atomic",
          row.is_shared ? Demand{.bank_passes = collisions} : Demand{.serial_atomics = row.hottest},
          format("%.0f atomics meet at one address of %s, and take turns", row.hottest,
                 subject_of(index).c_str()),
          "use a reduction clause in place of the atomic");
  }

  /// Lanes that idle in a block are the fault of the nearest branch above it that splits warps.
  void judge_branches() {
    std::map<uint32_t, size_t> indices;
    std::vector<size_t> blocks(rows_.size());
    for (size_t i = 0; i < rows_.size(); ++i) {
      indices[rows_[i].site] = i;
      blocks[i] = i == 0 || rows_[i].operation == Operation::kBlock ? i : blocks[i - 1];
    }
    const auto split_share = [&](size_t i) {
      return std::min(estimate_.counts[i].transactions / estimate_.counts[i].requests - 1, 1.0);
    };
    std::map<size_t, Demand> idle;
    for (size_t i = 0; i < rows_.size(); ++i) {
      const double lanes = estimate_.counts[i].requests * estimate_.gpu.rules().warp_size;
      auto guard = indices.find(rows_[blocks[i]].guard);
      for (int depth = 0; depth < 8 && guard != indices.end(); ++depth) {
        if (split_share(guard->second) >= kLeastDivergence) {
          const Demand& demand = estimate_.demands[i];
          idle[guard->second].add({.issue_cycles = demand.issue_cycles},
                                  1 - rows_[i].lanes / lanes);
          break;
        }
        guard = indices.find(rows_[blocks[guard->second]].guard);
      }
    }
    std::map<uint32_t, double> by_line;
    for (const auto& [index, waste] : idle) by_line[rows_[index].line] += waste.issue_cycles;
    for (const auto& [index, waste] : idle) {
      if (is_runtimes(rows_[index]) ||
          by_line[rows_[index].line] < kLeastIdleShare * estimate_.demand.issue_cycles)
        continue;
      blame(index, "divergent_branch", waste,
            format("this branch splits a warp %.0f%% of the time, and its ways run in turn",
                   100 * split_share(index)),
            format("order the iterations so that each run of %u goes the same way, or give each "
                   "way a loop of its own",
                   estimate_.gpu.rules().warp_size));
    }
  }

  std::optional<KernelAdvice> judge_occupancy() const {
    const Gpu& gpu = estimate_.gpu;
    const Placement& now = estimate_.placement;
    const costs::Sample& sample = estimate_.sample;
    KernelAdvice advice{.pattern = "low_occupancy"};
    Placement better = now;
    Demand demand = estimate_.demand;
    if (now.fill(gpu) <= 0.5 && most_repeats() >= kLeastRepeats) {
      const double factor = std::min(1 / now.fill(gpu), most_repeats());
      better.teams *= factor;
      demand.chain_cycles /= factor;
      advice.problem = format(
          "%.0f team%s of %u threads fill%s %.2g%% of the GPU, and each thread has a long loop",
          now.teams, now.teams == 1 ? "" : "s", sample.threads, now.teams == 1 ? "s" : "",
          100 * now.fill(gpu));
      advice.fix =
          "use 'teams distribute parallel for', collapse the nested loops, and leave out "
          "'num_teams'";
    } else if (now.occupancy(gpu) <= 0.5 && now.limit != Placement::Limit::kThreads) {
      better.resident_teams /= now.occupancy(gpu);
      const auto [cause, fix] = cause_of(now.limit);
      advice.problem = format("%s, so a processor holds %.0f%% of its threads", cause.c_str(),
                              100 * now.occupancy(gpu));
      advice.fix = fix;
    } else {
      return std::nullopt;
    }
    advice.saving = estimate_.times.total() - times_of(demand, better, gpu).total();
    // No GPU needs all of its threads to hide most of the latency.
    return advice.saving >= kLeastIdleShare * estimate_.times.total() ? std::optional(advice)
                                                                      : std::nullopt;
  }

  std::pair<std::string, const char*> cause_of(Placement::Limit limit) const {
    const costs::Sample& sample = estimate_.sample;
    if (limit == Placement::Limit::kRegisters)
      return {format("each thread needs %u registers", sample.registers),
              "split the kernel in two"};
    if (limit == Placement::Limit::kSharedMemory) {
      return {format("each team shares %u bytes", sample.shared_bytes),
              "make the arrays that a team shares smaller, or the teams larger"};
    }
    return {format("teams have only %u threads", sample.threads),
            "raise 'thread_limit' and 'num_threads' to 128 or more, or leave them out"};
  }

  const Estimate& estimate_;
  const std::vector<Row>& rows_;
  uint32_t directive_line_;
  std::map<std::tuple<std::string_view, uint32_t, uint32_t, uint64_t>, Found> found_;
};

}  // namespace

std::vector<KernelAdvice> advise(const Estimate& estimate, uint32_t directive_line) {
  return Finder(estimate, directive_line).run();
}

}  // namespace gantry::profile
