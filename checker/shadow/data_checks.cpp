#include "checker/shadow/data_checks.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include "abi/offload.h"
#include "base/diagnostics.h"
#include "checker/findings/expressions.h"
#include "checker/findings/log.h"
#include "checker/shadow/unwritten.h"

namespace gantry::check {
namespace {

constexpr size_t kMostLeakNotes = 3;

std::span<uint8_t> states_of(const Stretch& stretch) {
  return {stretch.block->state_at(stretch.address), stretch.bytes};
}

size_t count_with(std::span<const uint8_t> states, State state) {
  return std::ranges::count_if(states, [&](uint8_t one) { return (one & state) != 0; });
}

/// The device's bytes are now at least as new as the host's.
void take_snapshot(const Stretch& stretch) {
  const Block& block = *stretch.block;
  const size_t offset = stretch.address - block.begin;
  if (const uint8_t* host = block.host)
    std::memcpy(block.snapshot + offset, host + offset, stretch.bytes);
}

/// A word of an exposed block that has lost its mark has been written by a library.
void find_unseen_writes(const Stretch& stretch) {
  const Block& block = *stretch.block;
  if (!block.is_exposed || block.garbage_read != nullptr) return;
  for (uintptr_t address = stretch.address; address < stretch.address + stretch.bytes; ++address) {
    uint8_t& state = *block.state_at(address);
    if ((state & kWritten) != 0) continue;
    const uint8_t mark = kUnwrittenMark >> address % sizeof kUnwrittenMark * CHAR_BIT;
    const uintptr_t word = word_around(address);
    const bool is_whole = block.holds(word, sizeof kUnwrittenMark) &&
                          count_with({block.state_at(word), sizeof kUnwrittenMark}, kWritten) == 0;
    if (is_whole && !is_marked(word))
      std::fill_n(block.state_at(word), sizeof kUnwrittenMark, kValid | kWritten);
    if (!is_whole && block.data()[address - block.begin] != mark) state = kValid | kWritten;
  }
}

/// No type is known. But padding follows a member, is smaller than the widest one, and ends where
/// something larger than itself could begin.
bool is_padding(const Block& block, uintptr_t begin, uintptr_t end) {
  return begin > block.begin && (*block.state_at(begin - 1) & kWritten) != 0 &&
         end - begin < block.widest_write && end % std::bit_ceil(end - begin + 1) == 0;
}

void check_unwritten(const Stretch& from, const Origin& origin) {
  const Block& block = *from.block;
  find_unseen_writes(from);
  if (count_with(states_of(from), kWritten) == from.bytes) return;
  const auto is_written = [&](uintptr_t address) {
    // What the host had not written either is only coming back.
    return (*block.state_at(address) & kWritten) != 0 ||
           (block.is_filled && !block.is_exposed && is_marked(address));
  };
  const uintptr_t end = from.address + from.bytes;
  size_t count = 0;
  uintptr_t first = 0;
  for (uintptr_t at = from.address; at < end; ++at) {
    const uintptr_t begin = at;
    while (at < end && !is_written(at)) ++at;
    if (at == begin || is_padding(block, begin, at)) continue;
    if (count == 0) first = begin;
    count += at - begin;
  }
  if (count == 0) return;
  const Subject subject = block.subject_at(first);
  Finding finding = finding_about(
      subject, Check::kCopyBack, place_of(origin),
      base::format(
          "the copy of %s to the host delivers %s that nothing has written, from offset %zu",
          subject.title.c_str(), amount(count).c_str(), first - subject.begin));
  const Site* source = block.garbage_read;
  if (source != nullptr)
    finding.notes.push_back({"a kernel copied unwritten memory into it here", place_of(*source)});
  finding.fix = source != nullptr ? "map what that line reads with 'to', or write it first"
                : block.kind == Block::Kind::kMapping
                    ? "write all of it, or keep the host's values with " + block.clause("tofrom")
                    : "write all of it, or copy only what is written";
  report(finding);
}

void check_overwrite(const Stretch& from, const Origin& origin) {
  const Block& block = *from.block;
  const uint8_t* stale = find_stale(from);
  if (stale == nullptr) return;
  const Subject subject = block.subject_at(from.address);
  Finding finding = finding_about(
      subject, Check::kCopyBack, place_of(origin),
      base::format("the copy of %s to the host overwrites newer data: the host has changed offset "
                   "%td since the device's copy was written",
                   subject.title.c_str(), stale - block.data()));
  finding.fix = "after the host changes it, add '#pragma omp target update to(" + block.name +
                ")'; or do not copy it back: " + block.clause("to");
  report(finding);
}

/// What a kernel wrote and nothing read may be scratch that was not all needed, or whose reads the
/// optimiser has removed.
bool is_lost(const Block& block, size_t results, size_t used) {
  const bool was_kernel_in_vain = block.writer->outputs == 1 && !block.was_consumed;
  if (was_kernel_in_vain) return true;
  if (block.is_filled) return results > used;
  return used == 0 && (block.was_consumed || !block.last_write->has(Site::kMayBeForwarded));
}

}  // namespace

Finding finding_about(const Subject& subject, Check check, Place place, std::string message) {
  return {.check = check,
          .message = std::move(message),
          .place = std::move(place),
          .variable = subject.variable,
          .notes = subject.notes};
}

Finding invalid_access(const Block& block, uintptr_t address, const std::string& access,
                       Place place) {
  Subject subject = block.subject_at(address);
  const std::string through = variable_at(place);
  if (subject.variable.empty() && !through.empty()) {
    subject.variable = through;
    subject.title += ", through '" + through + "'";
  }
  const bool is_mapping = block.kind == Block::Kind::kMapping;
  if (subject.is_gone) {
    Finding finding =
        finding_about(subject, Check::kFreed, std::move(place),
                      base::format("%s in %s, after it was %s", access.c_str(),
                                   subject.title.c_str(), is_mapping ? "unmapped" : "freed"));
    finding.fix = is_mapping ? "keep it mapped for as long as its device address is used"
                             : "free it only after its last use";
    return finding;
  }
  Finding finding =
      finding_about(subject, Check::kBounds, std::move(place),
                    base::format("%s at offset %td is outside the %s of %s", access.c_str(),
                                 static_cast<ptrdiff_t>(address - subject.begin),
                                 amount(subject.bytes).c_str(), subject.title.c_str()));
  finding.fix =
      is_mapping && block.name.ends_with(']')
          ? "check the index, or map a section of '" + subject.variable + "' that holds it"
          : "check the index, or make the object larger";
  return finding;
}

bool check_section(const Block& block, const HostObject& object) {
  const uintptr_t offset = block.host_address - object.begin;
  if (offset <= object.bytes && block.bytes <= object.bytes - offset) return true;
  Subject subject = block.subject_at(block.begin);
  subject.notes.clear();
  Finding finding = finding_about(
      subject, Check::kSection, place_of(block.made_at),
      base::format(
          "%s maps %s from offset %td of %s, which has only %s", subject.title.c_str(),
          amount(block.bytes).c_str(), static_cast<ptrdiff_t>(offset),
          object.name.empty() ? "a block from malloc or new" : ("'" + object.name + "'").c_str(),
          amount(object.bytes).c_str()));
  finding.fix = "a section is [first:count], and both count elements, not bytes";
  report(finding);
  return false;
}

void report_host_free(const Block& block, const Origin& origin) {
  const Subject subject = block.subject_at(block.begin);
  Finding finding = finding_about(subject, Check::kHostFree, place_of(origin),
                                  "the host frees " + subject.title + " while it is mapped");
  finding.fix = "first unmap it: '#pragma omp target exit data " + block.clause("delete") + "'";
  report(finding);
}

void check_for_lost_result(const Block& block, const Origin& origin) {
  if (block.writer == nullptr || !is_enabled(Check::kLost)) return;
  if (block.is_exposed && block.kind == Block::Kind::kMapping)
    return;  // A library may have read it.
  const std::span<const uint8_t> states(block.states, block.bytes);
  const size_t results = count_with(states, kResult);
  if (results == 0) return;
  if (is_lost(block, results, count_with(states, kUsed))) {
    const bool is_mapping = block.kind == Block::Kind::kMapping;
    const Subject subject = block.subject_at(block.begin);
    Finding finding = finding_about(
        subject, Check::kLost, place_of(*block.last_write),
        base::format("a result is lost: %s written to %s, and never read or copied back",
                     (amount(results) + (results == 1 ? " was" : " were")).c_str(),
                     subject.title.c_str()));
    if (finding.place.line == 0) finding.place = place_of(block.writer->origin);
    const bool ends_elsewhere = origin.line.empty() || origin.line != block.made_at.line;
    if (ends_elsewhere)
      finding.notes.push_back(
          {is_mapping ? "it is unmapped here" : "it is freed here", place_of(origin)});
    const std::string clause = ends_elsewhere ? block.clause("from") + " where it is unmapped"
                                              : block.clause(block.is_filled ? "tofrom" : "from") +
                                                    " where it is first mapped";
    finding.fix = is_mapping ? "use " + clause + ", or add '#pragma omp target update from(" +
                                   block.name + ")'; a 'from' in between copies nothing"
                             : "fetch it with omp_target_memcpy before it is freed";
    report(finding);
  }
  --block.writer->outputs;
}

void report_leaks(const Memory& memory) {
  Finding finding{.check = Check::kLeak};
  size_t mappings = 0;
  size_t allocations = 0;
  size_t bytes = 0;
  for (const auto& [low, block] : memory.blocks()) {
    const bool is_mapping = block->kind == Block::Kind::kMapping;
    const bool is_allocation =
        block->kind == Block::Kind::kAllocation || block->kind == Block::Kind::kPinned;
    if (block->is_gone || !(is_mapping || is_allocation)) continue;
    ++(is_mapping ? mappings : allocations);
    bytes += block->bytes;
    if (mappings + allocations > kMostLeakNotes) continue;
    const Subject subject = block->subject_at(block->begin);
    finding.notes.push_back(
        {subject.title + ", " + amount(block->bytes), place_of(block->made_at)});
  }
  if (mappings + allocations == 0) return;
  finding.message = base::format("left on the device at exit: %s and %s, %s in all",
                                 amount(mappings, "mapping").c_str(),
                                 amount(allocations, "allocation").c_str(), amount(bytes).c_str());
  report(finding);
}

void copy_to_device(const Stretch& to, uintptr_t host) {
  if (to.block == nullptr) return;
  const bool is_attachment = to.block->kind == Block::Kind::kMapping &&
                             host != to.block->host_address + (to.address - to.block->begin);
  to.block->is_filled |= !is_attachment;
  std::ranges::fill(states_of(to), kValid | kWritten);
  for_each_word(host, to.bytes, [&](uintptr_t word) {
    if (is_marked(word))
      std::fill_n(to.block->state_at(to.address + (word - host)), sizeof kUnwrittenMark, kValid);
  });
  take_snapshot(to);
}

void copy_to_host(const Stretch& from, uintptr_t host, const Origin& origin) {
  if (from.block == nullptr) return;
  Block& block = *from.block;
  const size_t offset = from.address - block.begin;
  const bool is_to_original = block.host != nullptr && host == block.host_address + offset;
  if (is_enabled(Check::kCopyBack)) {
    check_unwritten(from, origin);
    if (is_to_original) check_overwrite(from, origin);
  }
  for (uint8_t& state : states_of(from)) state &= ~(kResult | kUsed | kOverwrittenOnHost);
  block.was_consumed = true;
  if (is_to_original) std::memcpy(block.snapshot + offset, block.data() + offset, from.bytes);
}

void copy_on_device(const Stretch& to, const Stretch& from) {
  note_read(from);
  if (from.block != nullptr) from.block->was_consumed = true;
  if (to.block == nullptr) return;
  note_write(to, from);
  for (uint8_t& state : states_of(to)) state &= ~kResult;
  if (from.block != nullptr)
    to.block->widest_write = std::max(to.block->widest_write, from.block->widest_write);
}

void check_copy_for_race(const Stretch& stretch, uint32_t flags, RaceDetector& races,
                         const LaunchRecord& record) {
  Block& block = *stretch.block;
  block.prepare_cells(0);
  block.family = record.position.family;
  const auto conflict = races.check(block.cells, stretch.address, stretch.bytes, 0, 0, flags);
  if (!conflict) return;
  const Subject subject = block.subject_at(conflict->address);
  Finding finding = finding_about(
      subject, Check::kRace, place_of(record.origin),
      base::format("a data race between constructs that nothing orders: a copy %s offset %zu of %s",
                   flags == Site::kWrites ? "writes" : "reads", conflict->address - subject.begin,
                   subject.title.c_str()));
  add_conflict(finding, *conflict, record);
  report(finding);
}

void expose(Block& block) {
  if (block.states == nullptr || block.has_pieces() || block.is_exposed.exchange(true)) return;
  for (size_t i = 0; i < block.bytes; ++i) {
    if ((block.states[i] & kWritten) == 0)
      reinterpret_cast<uint8_t*>(block.begin)[i] =
          kUnwrittenMark >> (block.begin + i) % sizeof kUnwrittenMark * CHAR_BIT;
  }
}

void note_read(const Stretch& from) {
  if (from.block == nullptr) return;
  find_unseen_writes(from);
  for (uint8_t& state : states_of(from)) {
    if ((state & kResult) != 0) state ^= kResult | kUsed;
  }
}

void note_write(const Stretch& to, const Stretch& from) {
  if (to.block == nullptr) return;
  constexpr uint8_t kNew = kValid | kWritten | kResult;
  take_snapshot(to);
  const std::span<uint8_t> states = states_of(to);
  if (from.block == nullptr) {
    std::ranges::fill(states, kNew);
    return;
  }
  std::memmove(states.data(), states_of(from).data(), states.size());
  for (uint8_t& state : states) state = (state & kWritten) != 0 ? kNew : uint8_t{kValid};
}

const uint8_t* find_stale(const Stretch& stretch) {
  const Block& block = *stretch.block;
  const uint8_t* host = block.host;
  const size_t first = stretch.address - block.begin;
  if (host == nullptr || std::memcmp(host + first, block.snapshot + first, stretch.bytes) == 0)
    return nullptr;
  for (size_t i = first; i < first + stretch.bytes; ++i) {
    if ((block.states[i] & kWritten) != 0 && host[i] != block.snapshot[i] &&
        host[i] != block.data()[i])
      return block.data() + i;
  }
  return nullptr;
}

void add_conflict(Finding& finding, const Conflict& conflict, const LaunchRecord& own) {
  const LaunchRecord& other = *conflict.launch;
  const char* verb = conflict.is_write ? "writes" : "reads";
  std::vector<Note> notes;
  if (other.image == nullptr) {
    notes.push_back({base::format("this copy %s it", verb), place_of(other.origin)});
  } else {
    // A cell's site is not written together with its stamp, and may be another image's.
    const SiteId site = conflict.site < other.image->site_count ? conflict.site : 0;
    notes.push_back(
        {base::format("thread %u of team %lu %s it here%s", other.number_of(conflict.stamp.thread),
                      conflict.stamp.team - other.first_team, verb,
                      conflict.stamp.is_atomic ? ", atomically" : ""),
         place_of(other.image->sites[site])});
  }
  if (&other != &own) {
    for (const LaunchRecord* launch : {&other, &own}) {
      if (launch->image == nullptr) continue;
      notes.push_back({launch == &own ? "nothing orders this region with that" : "in this region",
                       place_of(launch->origin)});
    }
    finding.fix = "give both constructs 'depend(inout: " +
                  (finding.variable.empty() ? "..." : finding.variable) +
                  ")', or put '#pragma omp taskwait' between them";
  }
  finding.notes.insert(finding.notes.begin(), notes.begin(), notes.end());
}

}  // namespace gantry::check
