// Finding accesses to the same bytes that nothing orders.
//
// Each access has a stamp: its team, that team's tick, and its thread. A tick passes at each
// barrier, warp operation and release, so most stamps are ordered by comparing numbers. The rest
// are looked up in a log of releases. Wherever this is inexact, it takes accesses to be ordered.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "checker/shadow/block.h"
#include "checker/shadow/task_order.h"

namespace gantry::check {

/// Stamps sort by team and then by tick. Zero is no access.
struct Stamp {
  static constexpr uint64_t kTeams = uint64_t{1} << 27;
  static constexpr uint32_t kLastTick = (1U << 18) - 1;

  uint64_t bytes : 8 = 0;  ///< A bit for each of the granule.
  uint64_t is_atomic : 1 = 0;
  uint64_t thread : 10 = 0;
  uint64_t tick : 18 = 0;
  uint64_t team : 27 = 0;

  uint64_t word() const { return std::bit_cast<uint64_t>(*this); }
  static Stamp of(uint64_t word) { return std::bit_cast<Stamp>(word); }
};
static_assert(std::endian::native == std::endian::little);

/// The other access of a race.
struct Conflict {
  uintptr_t address;
  Stamp stamp;
  SiteId site;
  bool is_write;
  bool is_under_lock;  ///< Both accesses hold one, but they are in different teams.
  std::shared_ptr<const LaunchRecord> launch;
};

/// What the teams of one launch have released. Its first few locks and atomic flags get a channel
/// each, and all others share the last.
struct Releases {
  static constexpr uint32_t kChannels = 16;

  /// For each channel, how many of its releases have come before.
  using Knowledge = std::array<uint32_t, kChannels>;

  /// OpenMP promises no more of a lock, or of `critical`, than to order the threads of one team.
  enum class Reach : uint8_t { kTeam, kDevice };

  /// Covers the thread's accesses up to `tick`, and those of its warp and team below the floors.
  struct Entry {
    uint32_t tick;
    uint32_t team_floor;
    uint32_t warp_floor;
    uint32_t number;
    uint16_t thread;
    uint8_t channel;
    Reach reach;
  };

  std::array<std::atomic<uintptr_t>, kChannels - 1> addresses{};
  std::mutex lock;
  std::array<Knowledge, kChannels> channels{};
  std::unordered_map<uint64_t, std::vector<Entry>> by_team;
};

/// For one team at a time. Cells are read and written without a lock, so two teams that reach one
/// granule in the same nanoseconds may miss each other there.
class RaceDetector {
 public:
  RaceDetector(std::shared_ptr<LaunchRecord> launch, Releases& releases, uint32_t threads,
               uint32_t warp_size);

  void begin_team(uint64_t number);
  void end_barrier();
  void end_meeting(uint32_t warp);

  /// As in hooks.h. publish() returns whether it was a release.
  bool publish(uint32_t thread, uintptr_t address, bool is_ordered, Releases::Reach reach);
  void observe(uint32_t thread, uintptr_t address, bool is_ordered);
  void fence(uint32_t thread);

  /// Records a plain access within one granule, or returns false if it takes check() to judge it.
  template <bool kIsWrite>
  [[gnu::always_inline]] bool try_record(const Cells& cells, uintptr_t address, uint32_t bytes,
                                         uint32_t thread, SiteId site) {
    const size_t index = (address >> cells.shift) - cells.first;
    const uint64_t own = now_ | Stamp{.thread = thread}.word() |
                         ((1U << bytes) - 1) << (address & ((1U << cells.shift) - 1));
    const uint64_t write = load(cells.writes.stamps[index]);
    const uint64_t read = load(cells.reads.stamps[index]);
    is_tick_used_ = true;
    if (!is_plainly_before(write, own)) return false;
    if (!is_plainly_before(read, own)) return !kIsWrite && read >= first_in_launch_;
    record(kIsWrite ? cells.writes : cells.reads, index, kIsWrite ? write : read, own, site);
    return true;
  }

  /// Records any access, and returns its first conflict.
  std::optional<Conflict> check(const Cells& cells, uintptr_t address, size_t bytes,
                                uint32_t thread, SiteId site, uint32_t site_flags);

 private:
  struct ThreadState {
    Releases::Knowledge known{};
    uint32_t unpublished = 0;  ///< Channels that it has not written since its last fence.
    uint32_t observed = 0;     ///< Channels that it has read since then.
  };

  // Relaxed: a cell is only a record, and orders nothing.
  static uint64_t load(uint64_t& cell) {
    return std::atomic_ref(cell).load(std::memory_order_relaxed);
  }

  static void record(const Cells::Table& table, size_t index, uint64_t old, uint64_t own,
                     SiteId site) {
    if ((old ^ own) <= UINT8_MAX) own |= old;
    if (own == old) return;
    std::atomic_ref(table.sites[index]).store(site, std::memory_order_relaxed);
    std::atomic_ref(table.stamps[index]).store(own, std::memory_order_relaxed);
  }

  bool is_plainly_before(uint64_t earlier, uint64_t own) const {
    const uint64_t who = Stamp{.thread = 1023, .team = Stamp::kTeams - 1}.word();
    return earlier < settled_ || ((earlier ^ own) & who) == 0 ||
           earlier - team_start_ < team_floor_;
  }

  bool is_before(Stamp earlier, uint32_t thread);
  bool was_released(Stamp earlier, uint32_t thread);
  std::shared_ptr<const LaunchRecord> rival_with(uint64_t team);
  uint32_t pass_tick();
  ThreadState& state_of(uint32_t thread);
  std::optional<uint32_t> channel_of(uintptr_t address, bool may_add);
  void share_knowledge(uint32_t first, uint32_t end);

  uint64_t now_ = 0;         ///< A stamp with the team and its tick.
  uint64_t settled_ = 1;     ///< Stamps below this are of launches that came before.
  uint64_t team_start_ = 0;  ///< The team's lowest stamp.
  uint64_t team_floor_ = 0;  ///< A stamp with only the tick of the last barrier.
  uint64_t first_in_launch_;
  bool is_tick_used_ = false;
  bool has_met_foreign_lock_ = false;  ///< In the last call of was_released().
  bool has_learnt_ = false;  ///< Some thread has acquired something since the last barrier.
  uint32_t thread_count_;
  uint32_t warp_shift_;
  std::array<uint32_t, 32> warp_floors_{};
  std::vector<ThreadState> threads_;  ///< Empty until the team synchronises through memory.
  std::shared_ptr<LaunchRecord> launch_;
  Releases& releases_;
  std::vector<std::pair<uint64_t, uint64_t>> ordered_teams_;  ///< Of other launches: from, to.
};

}  // namespace gantry::check
