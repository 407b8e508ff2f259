#include "checker/shadow/team_watch.h"

#include <algorithm>

#include "checker/findings/log.h"
#include "checker/shadow/host_watch.h"

namespace gantry::check {
namespace {

using Kind = Block::Kind;

constexpr uintptr_t kPage = 4096;

// Where an access that is out of bounds goes instead.
alignas(kPage) constinit std::array<uint8_t, kPage> zeros{};
alignas(kPage) constinit std::array<uint8_t, kPage> sink{};

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

bool lies_in(uintptr_t address, const void* begin, size_t bytes) {
  return address - address_of(begin) < bytes;
}

void* harmless(uintptr_t address, size_t bytes, const Site& site) {
  if (bytes > kPage) return reinterpret_cast<void*>(address);
  return site.has(Site::kWrites) ? sink.data() : zeros.data();
}

bool is_in_shared(const Object& object) { return object.kind != Object::Kind::kHostArray; }

}  // namespace

TeamWatch::TeamWatch(LaunchState& launch, const sim::TeamRegisters& registers)
    : checks_races_(is_enabled(Check::kRace)),
      races_(launch.record, launch.releases,
             registers.block[0] * registers.block[1] * registers.block[2], registers.warp_size),
      launch_(launch),
      sites_(launch.context.image->sites),
      threads_(registers.block[0] * registers.block[1] * registers.block[2]) {
  for (auto& blocks : recent_) blocks.fill(&nowhere_);
  shared_.track(Kind::kShared, address_of(registers.shared), registers.shared_bytes);
  shared_.device = launch.context.device;
  if (checks_races_) shared_.prepare_cells(0);
  for (const Object& object : std::span(launch.facts.objects, launch.facts.object_count)) {
    const uintptr_t address = shared_.begin + object.address;
    if (object.kind == Object::Kind::kUnchecked && shared_.holds(address, object.bytes))
      std::memset(shared_.state_at(address), kUnchecked, object.bytes);
  }
}

void TeamWatch::begin_team(const sim::TeamRegisters& registers) {
  const auto& [x, y, z] = registers.team;
  team_ = x + registers.grid[0] * (y + uint64_t{registers.grid[1]} * z);
  races_.begin_team(team_);
  at_team_barrier_ = at_region_barrier_ = {};
  for (const Object& object : std::span(launch_.facts.objects, launch_.facts.object_count)) {
    const uintptr_t address = shared_.begin + object.address;
    if (!is_in_shared(object) || !shared_.holds(address, object.bytes)) continue;
    if (object.kind == Object::Kind::kPool) std::memset(shared_.state_at(address), 0, object.bytes);
    if (object.kind == Object::Kind::kVariable)
      shared_.add_piece(address, {.bytes = object.bytes, .name = object.name});
  }
  if (registers.dynamic_shared_bytes > 0)
    shared_.add_piece(address_of(registers.dynamic_shared),
                      {.bytes = registers.dynamic_shared_bytes});
}

void TeamWatch::hand_in_reads() {
  for (const auto& [low, met] : met_) {
    if (met.block->is_gone) continue;
    met.block->family = launch_.record->position.family;
    met.block->was_consumed |= met.is_read;
  }
  for (const auto& [key, tally] : tallies_) {
    if (tally.repeats > 0) append_to_log(count_record(tally.id, tally.repeats));
  }
}

void TeamWatch::hand_in_writes(HostWatch& host) {
  for (const auto& [low, met] : met_) {
    Block& block = *met.block;
    if (met.last_write == nullptr || block.is_gone || block.kind == Kind::kPrivate ||
        block.kind == Kind::kHeap || block.kind == Kind::kUnchecked) {
      continue;
    }
    if (std::exchange(block.writer, launch_.record) != launch_.record) ++launch_.record->outputs;
    block.was_consumed = false;
    host.note_result(met.block);
    block.last_write = met.last_write;
    block.widest_write = std::max(block.widest_write, met.widest_write);
  }
}

TeamWatch::Met* TeamWatch::meet(uintptr_t address) {
  const auto found = entry_at_or_before(met_, address);
  // The gap after a variable of an image may hold another.
  if (found != met_.end() && address < found->second.block->high &&
      (found->second.block->storage.data() != nullptr || found->second.block->holds(address, 1))) {
    return &found->second;
  }
  const std::scoped_lock guard(tables_lock());
  const std::shared_ptr<Block> block = launch_.memory.find(address);
  if (block == nullptr) return nullptr;
  Met& met = met_[block->low];
  met.block = block;
  return &met;
}

/// Null if the address is in no block, whether or not that is an error.
Block* TeamWatch::locate(Access& access) {
  const uintptr_t address = access.address;
  const sim::TeamRegisters& registers = sim::gantry_sim_team;
  if (shared_.holds(address, 1)) return &shared_;
  if (lies_in(address, zeros.data(), kPage) || lies_in(address, sink.data(), kPage) ||
      lies_in(address, &registers, sizeof registers) ||
      lies_in(address, registers.arguments, launch_.launch.arguments.size())) {
    return nullptr;
  }
  Met* met = meet(address);
  if (met == nullptr) {
    if (address - (shared_.begin - kPage) < shared_.bytes + 2 * kPage && !find_host_object(address))
      return &shared_;
    if (launch_.shares_host_memory && address >= kPage) return nullptr;
    const std::scoped_lock guard(tables_lock());
    if (!launch_.memory.is_allowed(address)) report_unmapped(access);
    return nullptr;
  }
  Block& block = *met->block;
  if (block.device != launch_.context.device && !block.is_host_memory &&
      !launch_.shares_host_memory) {
    report_foreign(access, block);
    return nullptr;
  }
  if (checks_races_ && !met->is_read && met->last_write == nullptr && block.checked_bytes != 0) {
    const std::scoped_lock guard(tables_lock());
    block.prepare_cells(access.bytes);
  }
  met->is_read |= access.site.has(Site::kReads);
  if (access.site.has(Site::kWrites)) {
    constexpr uint32_t kWidestMember = 16;
    met->last_write = &access.site;
    met->widest_write = std::max(met->widest_write, std::min(access.site.bytes, kWidestMember));
    if (access.site.alignment > kWidestMember)
      met->widest_write = std::max(met->widest_write, access.site.alignment);
  }
  return &block;
}

void TeamWatch::check_stack(Access& access) {
  for (const auto& [begin, bytes] : self().locals) {
    if (access.address + access.bytes <= begin - kGapBytes ||
        access.address >= begin + bytes + kGapBytes)
      continue;
    if (access.address >= begin && access.address + access.bytes <= begin + bytes) return;
    overrun(access.address, access.bytes, begin, bytes, access.id);
    access.is_refused = true;
    return;
  }
  // A loop that has run through a gap would go on into the frames beyond.
  access.is_refused = !tallies_.empty() && !self().locals.empty() &&
                      tallies_.contains({Check::kBounds, users_site(access.id), 0}) &&
                      is_repeat(Check::kBounds, access.id);
}

void TeamWatch::check_validity(Access& access, Block& block) {
  bool is_valid = !block.is_gone && block.holds(access.address, access.bytes);
  if (is_valid && block.kind == Kind::kUnchecked) return;
  if (is_valid && block.has_pieces()) {
    const std::span states(block.state_at(access.address), access.bytes);
    if (states.front() == kUnchecked) return;
    is_valid = std::ranges::all_of(states, [](uint8_t state) { return (state & kValid) != 0; });
  }
  if (is_valid) {
    access.block = &block;
    return;
  }
  report_invalid(access, block);
  access.is_refused = true;
}

TeamWatch::Access TeamWatch::admit(void* pointer, size_t bytes, SiteId site) {
  Access access{.address = address_of(pointer), .bytes = bytes, .id = site, .site = sites_[site]};
  Block*& recent = recent_[access.site.has(Site::kWrites) ? 1 : 0][site % kRecentSites];
  if (recent->holds(access.address, 1)) {
    check_validity(access, *recent);
  } else if (sim::gantry_sim_is_private(pointer)) {
    check_stack(access);
  } else if (Block* block = locate(access)) {
    recent = block;
    check_validity(access, *block);
  }
  return access;
}

Taint TeamWatch::check_read(const Access& access) {
  const Stretch stretch = access.stretch();
  if (find_stale(stretch) != nullptr) report_stale(access);
  note_read(stretch);
  const size_t written =
      std::ranges::count_if(std::span(access.block->state_at(access.address), access.bytes),
                            [](uint8_t state) { return (state & kWritten) != 0; });
  // With shared memory, the host may write to an allocation unseen.
  if (written == access.bytes || (written > 0 && !access.site.has(Site::kComputes)) ||
      (launch_.shares_host_memory && access.block->kind == Kind::kAllocation)) {
    return 0;
  }
  tainted_reads_[access.id] = stretch;
  if (!access.site.has(Site::kComputes)) return 2 * access.id;
  misuse(2 * access.id);
  return 0;
}

void TeamWatch::check_race(const Access& access) {
  if (!checks_races_ || access.block == nullptr) return;
  const std::optional<Conflict> conflict =
      races_.check(access.block->cells, access.address, access.bytes, thread(),
                   users_site(access.id), access.site.flags);
  if (conflict && !is_optimisers(access, *conflict)) report_race(access, *conflict);
}

// The optimiser may have all threads run a team's serial code. They then all make its reads, with
// no barrier before the writes that it leaves to the first, and all repeat a memset or a memcpy.
bool TeamWatch::is_optimisers(const Access& access, const Conflict& conflict) const {
  if (launch_.context.mode != abi::KernelMode::kConverted ||
      conflict.stamp.team != launch_.record->first_team + team_) {
    return false;
  }
  const auto is_guarded_write = [](const Site& site) {
    return site.has(Site::kWrites) && site.has(Site::kGuarded);
  };
  return access.is_echo || is_guarded_write(access.site) ||
         (conflict.site < launch_.context.image->site_count &&
          is_guarded_write(sites_[conflict.site]));
}

Verdict TeamWatch::access(void* pointer, SiteId site, Taint stored) {
  if ((stored & kComputed) != 0) misuse(std::exchange(stored, 0));
  const Access access = admit(pointer, sites_[site].bytes, site);
  if (access.is_refused) return {.address = harmless(access.address, access.bytes, access.site)};
  if ((access.address & (access.site.alignment - 1)) != 0) report_misaligned(access);
  if (access.block == nullptr) return {.address = pointer};
  const Taint taint = access.site.has(Site::kReads) ? check_read(access) : 0;
  if (access.site.has(Site::kWrites)) {
    note_write(access.stretch());
    // A flag or a lock is no result.
    if (access.site.has(Site::kAtomic) && !access.site.has(Site::kReads))
      note_read(access.stretch());
  }
  if (stored != 0) {
    std::memset(access.block->state_at(access.address), kValid, access.bytes);
    access.block->garbage_read = &sites_[users_site(stored / 2)];
  }
  check_race(access);
  return {.address = pointer, .taint = taint};
}

void TeamWatch::move(void* to, void* from, size_t bytes, SiteId site) {
  if (bytes == 0) return;
  const Access source = admit(from, bytes, site + 1);
  Access target = admit(to, bytes, site);
  if (source.block != nullptr) {
    if (find_stale(source.stretch()) != nullptr) report_stale(source);
    note_read(source.stretch());
    check_race(source);
  }
  if (target.is_refused) return;
  const bool is_unseen = launch_.shares_host_memory && source.block != nullptr &&
                         source.block->kind == Kind::kAllocation;
  note_write(target.stretch(), is_unseen ? Stretch{} : source.stretch());
  if (source.block != nullptr && target.block != nullptr &&
      (*target.block->state_at(target.address) & kWritten) == 0) {
    target.block->garbage_read = &sites_[users_site(site)];
  } else if (source.block != nullptr && target.block != nullptr && target.block != &shared_) {
    // The source's padding comes along.
    Met& met = met_[target.block->low];
    met.widest_write = std::max<uint32_t>(met.widest_write, std::min<size_t>(bytes & -bytes, 8));
  }
  target.is_echo =
      target.block != nullptr && !source.is_refused && std::memcmp(to, from, bytes) == 0;
  check_race(target);
  if (!source.is_refused) std::memmove(to, from, bytes);
}

void TeamWatch::fill(void* to, uint8_t value, size_t bytes, SiteId site) {
  if (bytes == 0) return;
  Access target = admit(to, bytes, site);
  if (target.is_refused) return;
  note_write(target.stretch());
  target.is_echo = target.block != nullptr &&
                   std::memcmp(to, static_cast<char*>(to) + 1, bytes - 1) == 0 &&
                   *static_cast<uint8_t*>(to) == value;
  check_race(target);
  std::memset(to, value, bytes);
}

void* TeamWatch::overrun(uintptr_t address, size_t bytes, uintptr_t object, size_t object_bytes,
                         SiteId site) {
  report_overrun({.address = address, .bytes = bytes, .id = site, .site = sites_[site]},
                 {.begin = object, .bytes = object_bytes});
  return sites_[site].has(Site::kWrites) ? sink.data() : zeros.data();
}

void TeamWatch::note_allocation(uintptr_t address) {
  const Met* heap = address != 0 ? meet(address) : nullptr;
  if (heap == nullptr) return;
  const uint32_t asked = abi::device::bytes_asked_for(reinterpret_cast<void*>(address));
  const size_t rest = heap->block->begin + heap->block->bytes - address;
  const std::scoped_lock guard(tables_lock());
  heap->block->add_piece(address, {.bytes = asked == UINT32_MAX ? rest : asked,
                                   .made_at = &sites_[self().caller],
                                   .is_variable = false});
}

// A variable that does not fit in shared memory is a block of the heap, or the end of one.
void TeamWatch::note_sharing(uintptr_t address, size_t bytes) {
  const Piece piece{.bytes = bytes, .made_at = &sites_[self().caller]};
  if (shared_.holds(address, bytes)) return shared_.add_piece(address, piece);
  const Met* heap = meet(address);
  if (heap == nullptr) return;
  const std::scoped_lock guard(tables_lock());
  std::memset(heap->block->state_at(address + bytes), 0, kGapBytes);
  const auto outer = entry_at_or_before(heap->block->pieces, address);
  if (outer != heap->block->pieces.end() && outer->first == address) outer->second = piece;
}

void TeamWatch::note_unsharing(uintptr_t address) {
  if (shared_.holds(address, 1)) shared_.end_piece(address, &sites_[self().caller]);
}

void TeamWatch::note_free(uintptr_t address) {
  const Met* heap = address != 0 ? meet(address) : nullptr;
  if (heap == nullptr) return;
  const std::scoped_lock guard(tables_lock());
  const auto piece = heap->block->pieces.find(address);
  if (piece != heap->block->pieces.end() && piece->second.is_freed)
    return report_double_free(*heap->block, address);
  heap->block->end_piece(address, &sites_[self().caller]);
}

void TeamWatch::note_reallocation(uintptr_t to, uintptr_t from) {
  const Met* met = from != 0 ? meet(from) : nullptr;
  if (met == nullptr) return;
  const std::scoped_lock guard(tables_lock());
  Block& heap = *met->block;
  if (!heap.pieces.contains(to) || !heap.pieces.contains(from)) return;
  const size_t bytes = std::min(heap.pieces[to].bytes, heap.pieces[from].bytes);
  note_write({.block = &heap, .address = to, .bytes = bytes},
             {.block = &heap, .address = from, .bytes = bytes});
}

/// The runtime gives up a lock by a volatile store, and has locks of its own too.
bool TeamWatch::is_users_lock(uintptr_t address, SiteId site) {
  if (!sites_[site].has(Site::kVolatile) || sites_[site].has(Site::kReads)) return false;
  const Met* met = meet(address);
  return met != nullptr && (met->block->kind != Kind::kUnchecked ||
                            met->block->name.find("gomp_critical_user_") != std::string::npos);
}

void TeamWatch::publish(uintptr_t address, bool is_ordered, SiteId site) {
  if (!checks_races_ || !races_.publish(thread(), address, is_ordered,
                                        is_users_lock(address, site) ? Releases::Reach::kTeam
                                                                     : Releases::Reach::kDevice))
    return;
  if (launch_.record->has_synchronised || shared_.holds(address, 1)) return;
  const Met* met = meet(address);
  if (met == nullptr || met->block->kind != Kind::kUnchecked)
    launch_.record->has_synchronised = true;
}

void TeamWatch::observe(uintptr_t address, bool is_ordered) {
  if (checks_races_) races_.observe(thread(), address, is_ordered);
}

void TeamWatch::fence() {
  if (checks_races_) races_.fence(thread());
}

void TeamWatch::arrive(Gathering& gathering, SiteId site) {
  ++gathering.count;
  const Site& own = sites_[site];
  const Site& first = sites_[gathering.site];
  if (first.line == 0) {
    gathering.site = site;
    gathering.first_thread = thread();
  } else if (own.line != 0 && (own.line != first.line || own.file != first.file)) {
    report_divergence(gathering, site);
  }
}

// In a generic kernel the main thread and the workers come to the team's barrier from anywhere.
void TeamWatch::arrive_with_team(SiteId site) {
  if (launch_.context.mode != abi::KernelMode::kGeneric) arrive(at_team_barrier_, users_site(site));
}

void TeamWatch::arrive_with_region(uint32_t threads) {
  if (threads == 1) return;
  arrive(at_region_barrier_, self().caller);
  if (at_region_barrier_.count < threads) return;
  at_region_barrier_ = {};
  races_.end_barrier();
}

void TeamWatch::end_barrier() {
  at_team_barrier_ = {};
  races_.end_barrier();
}

}  // namespace gantry::check
