#include "checker/shadow/races.h"

#include <algorithm>

#include "checker/findings/log.h"

namespace gantry::check {
namespace {

// The release that covers an access nearly always follows it at once.
constexpr ptrdiff_t kLongestSearch = 4096;

constexpr size_t kRememberedLaunches = 8;

void learn(Releases::Knowledge& known, const Releases::Knowledge& other) {
  for (size_t i = 0; i < known.size(); ++i) known[i] = std::max(known[i], other[i]);
}

}  // namespace

RaceDetector::RaceDetector(std::shared_ptr<LaunchRecord> launch, Releases& releases,
                           uint32_t threads, uint32_t warp_size)
    : first_in_launch_(Stamp{.team = launch->first_team}.word()),
      thread_count_(threads),
      warp_shift_(std::countr_zero(warp_size)),
      launch_(std::move(launch)),
      releases_(releases) {
  const std::scoped_lock guard(tables_lock());
  settled_ = first_in_launch_;
  if (launch_->position.family == nullptr) return;
  for (const std::shared_ptr<LaunchRecord>& other : launch_->position.family->launches) {
    if (!other->position.is_ordered_with(launch_->position))
      settled_ = std::min(settled_, Stamp{.team = other->first_team}.word());
  }
}

void RaceDetector::begin_team(uint64_t number) {
  const uint64_t teams = launch_->end_team - launch_->first_team;
  now_ = team_start_ = Stamp{.team = launch_->first_team + number % teams}.word();
  team_floor_ = 0;
  is_tick_used_ = has_learnt_ = false;
  warp_floors_ = {};
  threads_.clear();
}

/// Returns the first tick that no access has had yet, unless the ticks have run out.
uint32_t RaceDetector::pass_tick() {
  if (std::exchange(is_tick_used_, false) && Stamp::of(now_).tick < Stamp::kLastTick)
    now_ += Stamp{.tick = 1}.word();
  return Stamp::of(now_).tick;
}

void RaceDetector::end_barrier() {
  team_floor_ = Stamp{.tick = pass_tick()}.word();
  if (std::exchange(has_learnt_, false)) share_knowledge(0, thread_count_);
}

void RaceDetector::end_meeting(uint32_t warp) {
  warp_floors_[warp] = pass_tick();
  if (has_learnt_)
    share_knowledge(warp << warp_shift_, std::min((warp + 1) << warp_shift_, thread_count_));
}

void RaceDetector::share_knowledge(uint32_t first, uint32_t end) {
  Releases::Knowledge all{};
  for (uint32_t thread = first; thread < end; ++thread) learn(all, threads_[thread].known);
  for (uint32_t thread = first; thread < end; ++thread) threads_[thread].known = all;
}

RaceDetector::ThreadState& RaceDetector::state_of(uint32_t thread) {
  threads_.resize(thread_count_);
  return threads_[thread];
}

std::optional<uint32_t> RaceDetector::channel_of(uintptr_t address, bool may_add) {
  for (uint32_t channel = 0; channel < releases_.addresses.size(); ++channel) {
    uintptr_t owner = releases_.addresses[channel].load();
    if (owner == 0 && !may_add) return std::nullopt;
    if (owner == 0 && releases_.addresses[channel].compare_exchange_strong(owner, address))
      return channel;
    if (owner == address) return channel;
  }
  return Releases::kChannels - 1;
}

bool RaceDetector::publish(uint32_t thread, uintptr_t address, bool is_ordered,
                           Releases::Reach reach) {
  if (!is_ordered && (threads_.empty() || threads_[thread].unpublished == 0)) return false;
  ThreadState& state = state_of(thread);
  const uint32_t channel = *channel_of(address, /*may_add=*/true);
  if (!is_ordered && (state.unpublished >> channel & 1) == 0) return false;
  state.unpublished &= ~(1U << channel);

  const Stamp now = Stamp::of(now_);
  is_tick_used_ = true;
  pass_tick();
  const std::scoped_lock guard(releases_.lock);
  Releases::Knowledge& released = releases_.channels[channel];
  learn(released, state.known);
  std::vector<Releases::Entry>& entries = releases_.by_team[now.team];
  if (!entries.empty() && entries.back().tick == Stamp::kLastTick) return true;
  entries.push_back({.tick = static_cast<uint32_t>(now.tick),
                     .team_floor = static_cast<uint32_t>(Stamp::of(team_floor_).tick),
                     .warp_floor = warp_floors_[thread >> warp_shift_],
                     .number = ++released[channel],
                     .thread = static_cast<uint16_t>(thread),
                     .channel = static_cast<uint8_t>(channel),
                     .reach = reach});
  return true;
}

void RaceDetector::observe(uint32_t thread, uintptr_t address, bool is_ordered) {
  const std::optional<uint32_t> channel = channel_of(address, /*may_add=*/false);
  if (!channel) return;
  ThreadState& state = state_of(thread);
  state.observed |= 1U << *channel;
  if (!is_ordered) return;
  const std::scoped_lock guard(releases_.lock);
  learn(state.known, releases_.channels[*channel]);
  has_learnt_ = true;
}

void RaceDetector::fence(uint32_t thread) {
  ThreadState& state = state_of(thread);
  state.unpublished = UINT32_MAX;
  if (state.observed == 0) return;
  const std::scoped_lock guard(releases_.lock);
  for (; state.observed != 0; state.observed &= state.observed - 1)
    learn(state.known, releases_.channels[std::countr_zero(state.observed)]);
  has_learnt_ = true;
}

bool RaceDetector::was_released(Stamp earlier, uint32_t thread) {
  has_met_foreign_lock_ = false;
  if (threads_.empty()) return false;
  const std::scoped_lock guard(releases_.lock);
  const std::vector<Releases::Entry>& entries = releases_.by_team[earlier.team];
  const auto first = std::ranges::lower_bound(entries, earlier.tick, {}, &Releases::Entry::tick);
  for (auto entry = first; entry != entries.end(); ++entry) {
    if (entry - first == kLongestSearch || entry->tick == Stamp::kLastTick) return true;
    const bool is_in_warp = entry->thread >> warp_shift_ == earlier.thread >> warp_shift_;
    const bool covers = entry->thread == earlier.thread || earlier.tick < entry->team_floor ||
                        (is_in_warp && earlier.tick < entry->warp_floor);
    if (!covers || entry->number > threads_[thread].known[entry->channel]) continue;
    if (entry->reach == Releases::Reach::kDevice || earlier.team == Stamp::of(now_).team)
      return true;
    has_met_foreign_lock_ = true;
  }
  return false;
}

/// The launch that `team` is of, if it is another that nothing orders with this one.
std::shared_ptr<const LaunchRecord> RaceDetector::rival_with(uint64_t team) {
  if (launch_->position.family == nullptr) return nullptr;
  for (const auto& [first, end] : ordered_teams_) {
    if (first <= team && team < end) return nullptr;
  }
  const std::scoped_lock guard(tables_lock());
  const auto& launches = launch_->position.family->launches;
  const auto found = std::ranges::upper_bound(launches, team, {}, &LaunchRecord::end_team);
  std::pair<uint64_t, uint64_t> ordered{team, team + 1};
  if (found != launches.end() && (*found)->first_team <= team) {
    // Kernels that both take locks may well take the same.
    const bool may_exclude = (*found)->has_synchronised && launch_->has_synchronised;
    if (!may_exclude && !(*found)->position.is_ordered_with(launch_->position)) return *found;
    ordered = {(*found)->first_team, (*found)->end_team};
  }
  if (ordered_teams_.size() == kRememberedLaunches) ordered_teams_.clear();
  ordered_teams_.push_back(ordered);
  return nullptr;
}

bool RaceDetector::is_before(Stamp earlier, uint32_t thread) {
  if (is_plainly_before(earlier.word(), now_ | Stamp{.thread = thread}.word())) return true;
  if (earlier.team < launch_->first_team || earlier.team >= launch_->end_team)
    return rival_with(earlier.team) == nullptr;
  const uint32_t warp = thread >> warp_shift_;
  const bool is_in_warp =
      earlier.team == Stamp::of(now_).team && earlier.thread >> warp_shift_ == warp;
  return earlier.tick == Stamp::kLastTick || (is_in_warp && earlier.tick < warp_floors_[warp]) ||
         was_released(earlier, thread);
}

std::optional<Conflict> RaceDetector::check(const Cells& cells, uintptr_t address, size_t bytes,
                                            uint32_t thread, SiteId site, uint32_t site_flags) {
  const bool is_write = (site_flags & Site::kWrites) != 0;
  const uintptr_t granule = uintptr_t{1} << cells.shift;
  Stamp own = Stamp::of(now_);
  own.thread = thread;
  own.is_atomic = (site_flags & Site::kAtomic) != 0 ? 1 : 0;
  is_tick_used_ = true;
  std::optional<Conflict> conflict;
  for (uintptr_t at = address, end = address + bytes; at < end;) {
    const size_t index = (at >> cells.shift) - cells.first;
    const uintptr_t next = std::min((at | (granule - 1)) + 1, end);
    own.bytes = ((1U << (next - at)) - 1) << (at & (granule - 1));
    const auto compare = [&](const Cells::Table& table, Stamp other) {
      if (conflict || (other.bytes & own.bytes) == 0 || (other.is_atomic && own.is_atomic) ||
          is_before(other, thread)) {
        return;
      }
      const bool is_own_launch =
          other.team >= launch_->first_team && other.team < launch_->end_team;
      // Relaxed, as in load().
      conflict = {.address = at,
                  .stamp = other,
                  .site = std::atomic_ref(table.sites[index]).load(std::memory_order_relaxed),
                  .is_write = &table == &cells.writes,
                  .is_under_lock = has_met_foreign_lock_,
                  .launch = is_own_launch ? launch_ : rival_with(other.team)};
      if (conflict->launch == nullptr) conflict.reset();
    };
    const uint64_t write = load(cells.writes.stamps[index]);
    const uint64_t read = load(cells.reads.stamps[index]);
    compare(cells.writes, Stamp::of(write));
    if (is_write) {
      compare(cells.reads, Stamp::of(read));
      record(cells.writes, index, write, own.word(), site);
    } else if (is_plainly_before(read, own.word()) ||
               (read < first_in_launch_ && is_before(Stamp::of(read), thread))) {
      record(cells.reads, index, read, own.word(), site);
    }
    at = next;
  }
  return conflict;
}

}  // namespace gantry::check
