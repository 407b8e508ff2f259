// The checks of what a team's threads do. One host thread uses a TeamWatch at a time.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "backends/sim/checker.h"
#include "checker/shadow/data_checks.h"
#include "checker/shadow/hooks.h"
#include "simulator/engine/hooks.h"

namespace gantry::check {

class HostWatch;

/// What all teams of a launch have in common.
struct LaunchState {
  const sim::DeviceChecker::Context& context;
  const sim::Launch& launch;
  const KernelFacts& facts;
  Memory& memory;
  std::shared_ptr<LaunchRecord> record;
  bool shares_host_memory;
  std::vector<std::string> implicit_copies;  ///< Scalars that no clause names.
  Releases releases;
};

class TeamWatch final : public sim::TeamObserver {
 public:
  TeamWatch(LaunchState& launch, const sim::TeamRegisters& registers);
  TeamWatch(const TeamWatch&) = delete;
  TeamWatch& operator=(const TeamWatch&) = delete;

  static TeamWatch& running() { return *static_cast<TeamWatch*>(sim::gantry_sim_team.observer); }
  static uint32_t thread() {
    return sim::gantry_sim_thread.row_start + sim::gantry_sim_thread.thread[0];
  }

  void begin_team(const sim::TeamRegisters& registers) override;
  void end_barrier() override;
  void end_meeting(uint32_t warp) override { races_.end_meeting(warp); }
  void note_deadlock() override;

  /// After the launch, under tables_lock(): all watches do the first, and then all the second.
  void hand_in_reads();
  void hand_in_writes(HostWatch& host);

  // The rest is as in hooks.h.

  /// A sound access of a Word to the block that its site used last takes no call and no lock.
  template <class Word, bool kIsWrite>
  [[gnu::always_inline]] Verdict access_word(void* pointer, SiteId site, Taint stored) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    Block& block = *recent_[kIsWrite][site % kRecentSites];
    const size_t offset = address - block.begin;
    // Relaxed: these two change only when the program frees memory that a kernel is using.
    const size_t bytes = block.checked_bytes.load(std::memory_order_relaxed);
    const uint8_t* host = block.host.load(std::memory_order_relaxed);
    const bool is_sound =
        offset < bytes && offset + sizeof(Word) <= bytes && address % sizeof(Word) == 0 &&
        (!kIsWrite || stored == 0) &&
        (kIsWrite ? try_write<Word>(block, host, offset) : try_read<Word>(block, host, offset));
    if (!is_sound) [[unlikely]] {
      return access(pointer, site, stored);
    }
    if (checks_races_) return check_race<sizeof(Word), kIsWrite>(pointer, site, block);
    return {.address = pointer};
  }

  [[gnu::noinline]] Verdict access(void* pointer, SiteId site, Taint stored);
  void move(void* to, void* from, size_t bytes, SiteId site);
  void fill(void* to, uint8_t value, size_t bytes, SiteId site);
  void* overrun(uintptr_t address, size_t bytes, uintptr_t object, size_t object_bytes,
                SiteId site);
  void misuse(Taint taint);
  void note_unread_copy(std::string_view name, SiteId site);

  void begin_local(uintptr_t address, size_t bytes) { self().locals.push_back({address, bytes}); }
  void end_locals(uint32_t count) { self().locals.resize(self().locals.size() - count); }
  SiteId set_caller(SiteId site) { return std::exchange(self().caller, site); }

  void note_allocation(uintptr_t address);
  void note_sharing(uintptr_t address, size_t bytes);
  void note_free(uintptr_t address);
  void note_unsharing(uintptr_t address);
  void note_reallocation(uintptr_t to, uintptr_t from);

  void publish(uintptr_t address, bool is_ordered, SiteId site);
  void observe(uintptr_t address, bool is_ordered);
  void fence();
  void arrive_with_team(SiteId site);
  void arrive_with_region(uint32_t threads);

 private:
  static constexpr size_t kRecentSites = 1024;

  struct Local {
    uintptr_t begin;
    size_t bytes;
  };

  struct ThreadState {
    SiteId caller = 0;
    std::vector<Local> locals;
  };

  /// A block that the teams have met. Holding it keeps its states from being freed under them.
  struct Met {
    std::shared_ptr<Block> block;
    bool is_read = false;
    uint32_t widest_write = 0;
    const Site* last_write = nullptr;
  };

  /// The threads that wait at a barrier.
  struct Gathering {
    uint32_t count = 0;
    SiteId site = 0;
    uint32_t first_thread = 0;
  };

  /// An access on its way through the checks.
  struct Access {
    uintptr_t address;
    size_t bytes;
    SiteId id;
    const Site& site;
    Block* block = nullptr;  ///< Set if it has states to check.
    bool is_refused = false;
    bool is_echo = false;  ///< A memset or memcpy that changes nothing.

    Stretch stretch() const { return {.block = block, .address = address, .bytes = bytes}; }
  };

  struct Tally {
    uint64_t id;
    uint64_t repeats;
  };

  template <class Word>
  static Word load(const uint8_t* from) {
    Word word;
    std::memcpy(&word, from, sizeof word);
    return word;
  }

  template <class Word>
  static void store(uint8_t* to, Word word) {
    std::memcpy(to, &word, sizeof word);
  }

  template <class Word>
  static constexpr Word in_each_byte(uint8_t state) {
    return static_cast<Word>(UINT64_MAX / UINT8_MAX * state);
  }

  template <class Word>
  [[gnu::always_inline]] static bool try_read(Block& block, const uint8_t* host, size_t offset) {
    const Word states = load<Word>(block.states + offset);
    if ((~states & in_each_byte<Word>(kWritten)) != 0) return false;
    if (host != nullptr && load<Word>(host + offset) != load<Word>(block.snapshot + offset))
      return false;
    if (const Word results = states & in_each_byte<Word>(kResult))
      store<Word>(block.states + offset, states + results);  // Each kResult becomes kUsed.
    return true;
  }

  // What is already right is not stored again, which would only make the cache write it back.
  template <class Word>
  [[gnu::always_inline]] static bool try_write(Block& block, const uint8_t* host, size_t offset) {
    constexpr Word kNew = in_each_byte<Word>(kValid | kWritten | kResult);
    const Word states = load<Word>(block.states + offset);
    if ((~(states | block.implied) & in_each_byte<Word>(kValid)) != 0) return false;
    if (host != nullptr && load<Word>(host + offset) != load<Word>(block.snapshot + offset))
      store(block.snapshot + offset, load<Word>(host + offset));
    if (states != kNew) store(block.states + offset, kNew);
    return true;
  }

  template <size_t kBytes, bool kIsWrite>
  [[gnu::noinline]] Verdict check_race(void* pointer, SiteId site, Block& block) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    constexpr size_t kHalf = std::max<size_t>(kBytes / 2, 1);
    const bool is_done =
        kBytes <= 4 || block.cells.shift == 3
            ? races_.try_record<kIsWrite>(block.cells, address, kBytes, thread(), site)
            : races_.try_record<kIsWrite>(block.cells, address, kHalf, thread(), site) &&
                  races_.try_record<kIsWrite>(block.cells, address + kHalf, kHalf, thread(), site);
    if (!is_done) [[unlikely]] {
      check_race(
          {.address = address, .bytes = kBytes, .id = site, .site = sites_[site], .block = &block});
    }
    return {.address = pointer};
  }

  // team_watch.cpp
  ThreadState& self() { return threads_[thread()]; }
  SiteId users_site(SiteId site) { return sites_[site].line != 0 ? site : self().caller; }
  Access admit(void* pointer, size_t bytes, SiteId site);
  Met* meet(uintptr_t address);
  Block* locate(Access& access);
  void check_stack(Access& access);
  void check_validity(Access& access, Block& block);
  bool is_optimisers(const Access& access, const Conflict& conflict) const;
  Taint check_read(const Access& access);
  void check_race(const Access& access);
  bool is_users_lock(uintptr_t address, SiteId site);
  void arrive(Gathering& gathering, SiteId site);

  // team_reports.cpp
  bool is_repeat(Check check, SiteId site, uint64_t detail = 0);
  void submit(Finding finding);
  Place place_at(SiteId site) { return place_of(sites_[users_site(site)]); }
  Subject subject_of(const Block& block, uintptr_t address, SiteId site);
  void report_unmapped(const Access& access);
  void report_foreign(const Access& access, const Block& block);
  void report_invalid(const Access& access, const Block& block);
  void report_overrun(const Access& access, const Local& object);
  void report_misaligned(const Access& access);
  void report_stale(const Access& access);
  void report_race(const Access& access, const Conflict& conflict);
  void report_double_free(const Block& heap, uintptr_t address);
  void report_divergence(const Gathering& gathering, SiteId site);

  bool checks_races_;
  RaceDetector races_;
  /// For reads and for writes, the block that each site has used last.
  std::array<std::array<Block*, kRecentSites>, 2> recent_;
  LaunchState& launch_;
  const Site* sites_;
  uint64_t team_ = 0;
  Block nowhere_;
  Block shared_;
  BlockMap<Met> met_;
  std::vector<ThreadState> threads_;
  Gathering at_team_barrier_;
  Gathering at_region_barrier_;
  std::unordered_map<SiteId, Stretch> tainted_reads_;
  std::map<std::tuple<Check, SiteId, uint64_t>, Tally> tallies_;
  Tally* newest_tally_ = nullptr;
};

}  // namespace gantry::check
