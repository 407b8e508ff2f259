#include "simulator/costs/survey.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

#include "base/diagnostics.h"
#include "simulator/costs/hooks.h"
#include "simulator/engine/hooks.h"

namespace gantry::costs {
namespace {

constexpr uint64_t kCountedTeams = 16;
constexpr size_t kStepsOfTeam = size_t{1} << 15;
constexpr uint16_t kLongestAccess = (1U << 15) - 1;

/// Kernels write to their counters, so these must not be the host's.
void* allocate_for_kernels(size_t bytes) {
  void* memory = sim::gantry_sim_allocate(bytes, sim::kPageBytes, sim::Owner::kEveryDevice);
  if (memory == nullptr) base::fail("the host has no memory left to count a kernel's costs");
  return memory;
}

}  // namespace

class Survey::TeamCounter final : public Counters {
 public:
  explicit TeamCounter(Survey& survey) : survey_(survey) {
    runs = static_cast<uint64_t*>(allocate_for_kernels(survey.table_.count * sizeof *runs));
  }
  ~TeamCounter() { sim::gantry_sim_free(runs); }

  static void* operator new(size_t bytes) { return allocate_for_kernels(bytes); }
  static void operator delete(void* counter) { sim::gantry_sim_free(counter); }

  void begin_team(const sim::TeamRegisters& registers) override {
    end_team();
    const auto [x, y, z] = registers.team;
    teams_ = survey_.weight_of(x + registers.grid[0] * (y + uint64_t{registers.grid[1]} * z));
    if (teams_ == 0) return;
    std::fill_n(runs, survey_.table_.count, 0);
    threshold = UINT64_MAX;
    room_ = kStepsOfTeam;
  }

  const sim::Kernel* substitute() const override { return teams_ != 0 ? &survey_.twin_ : nullptr; }
  void end_barrier() override {}
  void end_meeting(uint32_t /*warp*/) override {}
  void note_deadlock() override {}

  void note(const Step& step) {
    if (steps_.size() >= room_) thin_out();
    if (keeps(step.position)) steps_.push_back(step);
  }

  void end_team() {
    if (teams_ == 0) return;
    std::ranges::sort(steps_, {}, [](const Step& step) {
      return std::tuple(step.site, step.position, step.thread);
    });
    const std::scoped_lock guard(survey_.lock_);
    survey_.is_exact_ &= threshold == UINT64_MAX && teams_ == 1;
    survey_.add_team({runs, survey_.table_.count}, steps_, std::exchange(teams_, 0));
    steps_.clear();
    threshold = 0;
  }

 private:
  /// First iterations always stay, and in a large kernel they alone may fill the room.
  void thin_out() {
    threshold = threshold / 2 + 1;
    std::erase_if(steps_, [&](const Step& step) { return !keeps(step.position); });
    room_ = std::max(room_, steps_.size() * 3 / 2);
  }

  Survey& survey_;
  std::vector<Step> steps_;
  size_t room_ = 0;
  double teams_ = 0;
};

void gantry_sim_note_step(uint32_t site, uint64_t position, uint64_t value, uint64_t bytes) {
  const sim::TeamRegisters& team = sim::gantry_sim_team;
  if (bytes != 0 && sim::gantry_sim_is_private(reinterpret_cast<void*>(value))) value = bytes = 0;
  const uint64_t offset = value - reinterpret_cast<uintptr_t>(team.shared);
  const bool is_shared = bytes != 0 && offset < team.shared_bytes;
  static_cast<Survey::TeamCounter*>(team.observer)
      ->note({.position = position,
              .value = is_shared ? offset : value,
              .site = site,
              .thread = static_cast<uint16_t>(sim::gantry_sim_thread.row_start +
                                              sim::gantry_sim_thread.thread[0]),
              .bytes = static_cast<uint16_t>(std::min<uint64_t>(bytes, kLongestAccess)),
              .is_shared = is_shared});
}

Survey::Survey(const Table& table, const sim::Launch& launch, const sim::Kernel& twin)
    : table_(table),
      twin_(twin),
      teams_(uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2]) {}

Survey::~Survey() = default;

sim::TeamObserver& Survey::watch(const sim::TeamRegisters& /*registers*/) {
  const std::scoped_lock guard(lock_);
  return *counters_.emplace_back(std::make_unique<TeamCounter>(*this));
}

// The last team, which may have less to do, stands for itself. The others form equal ranges. The
// team that stands for a range is at an irregular place in it, since their work may be periodic.
double Survey::weight_of(uint64_t team) const {
  if (team + 1 == teams_) return 1;
  const uint64_t size = (teams_ - 2) / kCountedTeams + 1;
  const uint64_t range = team / size;
  const uint64_t count = std::min(size, teams_ - 1 - range * size);
  return team % size == ((range + 1) * kPositionFactor >> 32) % count ? count : 0;
}

void Survey::add_access(Row& row, std::span<const Step> steps, double weight, double teams) {
  if (row.bytes == 0) {
    row.is_shared = steps.front().is_shared;
    row.address = steps.front().value;
    row.stride = usual_stride(steps);
  }
  for (const Step& step : steps) row.bytes += weight * step.bytes;
  if (row.operation != Operation::kAtomic) return;
  std::unordered_map<uint64_t, uint32_t> counts;
  for (const Step& step : steps) ++counts[step.value];
  for (const auto [address, count] : counts) {
    Heat& heat = heat_[row.site][address];
    // An address that came once may have come in no iteration that was left out.
    heat.in_team = std::max(heat.in_team, count == 1 ? 1 : count * weight / teams);
    heat.in_all += count * weight;
    ++heat.teams;
  }
}

void Survey::add_team(std::span<const uint64_t> runs, std::span<const Step> steps, double teams) {
  uint64_t lanes = 0;
  for (uint32_t index = 0; index < table_.count; ++index) {
    const Site& site = table_.sites[index];
    if (site.operation == Operation::kBlock) lanes = runs[index];
    const auto end =
        std::ranges::partition_point(steps, [&](const Step& step) { return step.site <= index; });
    std::vector<Step> own(steps.begin(), end);
    steps = {end, steps.end()};
    if (lanes == 0) continue;
    Row& row =
        rows_.try_emplace(index, Row{.site = index, .operation = site.operation}).first->second;
    row.lanes += teams * lanes;
    if (own.empty()) continue;
    const double weight = teams * lanes / own.size();
    if (is_access(site.operation)) {
      std::erase_if(own, [](const Step& step) { return step.bytes == 0; });
      if (own.empty()) continue;
      add_access(row, own, weight, teams);
    }
    for (size_t i = 0; i < kRules.size(); ++i)
      count_requests(own, site.operation, kRules[i], weight, teams, row.by_rules[i]);
  }
}

void Survey::finish(Sample& sample) {
  for (const std::unique_ptr<TeamCounter>& counter : counters_) counter->end_team();
  sample.is_exact = is_exact_;
  std::map<std::string_view, uint32_t> files;
  for (auto& [index, row] : rows_) {
    const Site& site = table_.sites[index];
    const auto [file, is_new] = files.try_emplace(site.file, files.size());
    if (is_new) sample.files.emplace_back(site.file);
    row.file = file->second;
    row.line = site.line;
    row.amount = site.amount;
    row.guard = site.guard;
    row.variable = site.variable;
    row.variable_bytes = site.variable_bytes;
    if (is_access(row.operation) && row.bytes == 0) {
      row.operation = Operation::kInteger;
      row.amount = 1;
    }
    for (const auto& [address, heat] : heat_[index]) {
      const bool is_common = heat.teams > 2 && !row.is_shared;
      row.hottest = std::max(row.hottest, is_common ? heat.in_all : heat.in_team);
    }
    sample.rows.push_back(std::move(row));
  }
}

}  // namespace gantry::costs
