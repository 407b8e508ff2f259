// The part of a TeamWatch that puts what it finds into words.
#include <algorithm>

#include "base/diagnostics.h"
#include "checker/findings/expressions.h"
#include "checker/findings/log.h"
#include "checker/shadow/team_watch.h"
#include "checker/shadow/unwritten.h"

namespace gantry::check {
namespace {

using Kind = Block::Kind;

constexpr uintptr_t kNullPage = 4096;

constexpr const char* kFixForDivergence =
    "all threads of a region must meet the same barriers: move it out of the branch";
constexpr const char* kFixForSerialCode =
    "if this is serial code, Clang's optimiser has wrongly made all threads run it: steer its "
    "loops "
    "and branches by local variables, or build with -O0";

const char* verb_of(const Site& site) {
  if (!site.has(Site::kWrites)) return "read";
  return site.has(Site::kReads) ? "update" : "write";
}

/// Such as "a read of 8 bytes".
std::string describe(const Site& site, size_t bytes) {
  return base::format("%s %s of %s", site.has(Site::kAtomic) ? "an atomic" : "a", verb_of(site),
                      amount(bytes).c_str());
}

std::string through(const std::string& variable) {
  return variable.empty() ? "" : " through '" + variable + "'";
}

bool is_member(const std::string& variable) {
  return variable.find_first_of(".>") != variable.npos;
}

std::string fix_for_unwritten(const Block& block, uintptr_t address) {
  if (block.is_filled && !block.is_exposed && is_marked(address))
    return "the host had not written it when it was copied: give it a value there first";
  if (block.garbage_read != nullptr) return "give the source of that copy a value first";
  if (block.kind == Kind::kAllocation) return "fill it first, with omp_target_memcpy or a kernel";
  if (block.kind != Kind::kMapping) return "give it a value first";
  if ((block.map_type & abi::kMapTo) != 0) return "map all the members that kernels read";
  return "use " + block.clause((block.map_type & abi::kMapFrom) != 0 ? "tofrom" : "to") +
         " where it is first mapped, or add '#pragma omp target update to(" + block.name + ")'";
}

enum class Pattern : uint8_t { kUpdate, kOverwrite, kTwoLines };

std::string fix_for_race(const Subject& subject, size_t bytes, Pattern pattern, bool is_in_team) {
  const std::string name = subject.variable.empty() ? "..." : subject.variable;
  const bool is_section = subject.title.ends_with("]'");
  const bool is_scalar = subject.bytes == bytes && !is_section;
  std::string others;
  if (!is_section) others = "; if each thread needs its own, add 'private(" + name + ")'";
  if (pattern == Pattern::kTwoLines) {
    return (is_in_team ? "put '#pragma omp barrier' between the two"
                       : "teams cannot wait for each other, so use two target regions") +
           others;
  }
  if (!is_in_team && !is_scalar) others += "; if every team runs the whole loop, add 'distribute'";
  if (pattern == Pattern::kOverwrite) {
    return "have one thread write it, or add '#pragma omp atomic write' if any of the values will "
           "do" +
           others;
  }
  if (is_scalar)
    return "add a clause such as 'reduction(+: " + name + ")', or '#pragma omp atomic'" + others;
  return "if it accumulates, add '#pragma omp atomic' or 'reduction(+: " + name +
         "[0:COUNT])'; if iterations read their neighbours, write to a second array" + others;
}

/// That is where Clang gives the counter of a `simd` loop its final value, which is no result.
bool is_in_loop_header(const Place& place) {
  const std::string before = place.text.substr(0, place.column);
  return before.find(';') != before.npos &&
         std::ranges::count(before, '(') > std::ranges::count(before, ')');
}

/// Whether the line of `site` writes through `variable`, as `a[i] += 1` does after its read.
bool is_written_on_line(const Image& image, const Site& site, const std::string& variable) {
  return std::ranges::any_of(std::span(image.sites, image.site_count), [&](const Site& other) {
    return other.has(Site::kWrites) && other.line == site.line && other.file == site.file &&
           variable_at(place_of(other)) == variable;
  });
}

/// A mapping of `variable` that is more than a pointer, and points to the host's object at
/// `address`: a container, or a table of rows.
const Block* holder_of(const Memory& memory, const std::string& variable, uintptr_t address) {
  constexpr size_t kMostSearchedBytes = size_t{1} << 20;
  const std::optional<HostObject> object = find_host_object(address);
  if (!object) return nullptr;
  for (const auto& [low, block] : memory.blocks()) {
    if (block->kind != Kind::kMapping || block->is_gone || block->bytes <= sizeof address ||
        block->begin % sizeof address != 0 ||
        block->name.substr(0, block->name.find('[')) != variable) {
      continue;
    }
    const std::span words(reinterpret_cast<const uintptr_t*>(block->begin),
                          std::min(block->bytes, kMostSearchedBytes) / sizeof address);
    if (std::ranges::any_of(words,
                            [&](uintptr_t word) { return word - object->begin < object->bytes; }))
      return block.get();
  }
  return nullptr;
}

}  // namespace

/// Counts the finding if this watch has made it before. If not, submit() must follow.
bool TeamWatch::is_repeat(Check check, SiteId site, uint64_t detail) {
  if (!is_enabled(check)) return true;
  const auto [tally, is_new] = tallies_.try_emplace({check, users_site(site), detail});
  if (!is_new) ++tally->second.repeats;
  newest_tally_ = &tally->second;
  return !is_new;
}

void TeamWatch::submit(Finding finding) {
  finding.thread = {.team = team_, .number = launch_.record->number_of(thread())};
  if (finding.place.line == 0) finding.place = place_of(launch_.record->origin);
  newest_tally_->id = report(std::move(finding));
}

/// What has no name of its own goes by the one in the source.
Subject TeamWatch::subject_of(const Block& block, uintptr_t address, SiteId site) {
  Subject subject = block.subject_at(address);
  if (!subject.variable.empty()) return subject;
  subject.variable = variable_at(place_at(site));
  if (!subject.variable.empty()) subject.title = "'" + subject.variable + "'";
  return subject;
}

void TeamWatch::report_unmapped(const Access& access) {
  if (is_repeat(Check::kUnmapped, access.id)) return;
  const std::scoped_lock guard(tables_lock());
  Finding finding{.check = Check::kUnmapped, .place = place_at(access.id)};
  finding.variable = variable_at(finding.place);
  finding.message = describe(access.site, access.bytes) + through(finding.variable);
  const std::string section =
      (finding.variable.empty() ? "POINTER" : finding.variable) + "[0:COUNT]";
  const bool is_written =
      access.site.has(Site::kWrites) ||
      is_written_on_line(*launch_.context.image, sites_[users_site(access.id)], finding.variable);
  const std::string type = is_written ? "map(tofrom: " : "map(to: ";
  const std::string clause = type + section + ")";
  finding.fix = "add " + clause + " to the region, or to a 'target data' around it";
  if (is_member(finding.variable))
    finding.fix += "; mapping a structure does not map what its members point to";

  const Block* mapping = launch_.memory.find_by_host(launch_.context.device, access.address);
  if (mapping != nullptr) {
    const Subject subject = mapping->subject_at(mapping->begin);
    finding.notes = subject.notes;
    finding.message += " uses the host's address of " + subject.title +
                       (mapping->is_gone ? ", which is no longer mapped" : ", not the device's");
    if (!mapping->is_gone)
      finding.fix =
          "attach the pointer: name it in a clause such as " + clause + " as its holder is mapped";
  } else if (access.address < kNullPage) {
    finding.message += " uses a null pointer";
    finding.fix = "check that the pointer is set, and that its allocation succeeded";
  } else if (!is_readable(access.address, 1)) {
    finding.message += base::format(" uses the invalid address %#lx", access.address);
    finding.fix = "check the index, and that the pointer is set";
  } else {
    finding.message += " uses host memory that is not mapped";
    if (const Block* holder = holder_of(launch_.memory, finding.variable, access.address)) {
      const Subject subject = holder->subject_at(holder->begin);
      finding.notes = subject.notes;
      finding.fix = "mapping " + subject.title + " does not map what it points to: ";
      finding.fix +=
          finding.place.text.find("][") != std::string::npos
              ? "map each row too, in a loop of 'target enter data map(to: " + finding.variable +
                    "[ROW][0:COUNT])', or use one flat array"
              : "use a pointer to its elements, such as 'p = " + finding.variable +
                    ".data()', and add " + type + "p[0:COUNT])";
    }
  }
  finding.notes.insert(finding.notes.begin(), {"in this region", place_of(launch_.record->origin)});
  submit(finding);
}

void TeamWatch::report_foreign(const Access& access, const Block& block) {
  if (is_repeat(Check::kUnmapped, access.id)) return;
  const Subject subject = subject_of(block, access.address, access.id);
  Finding finding =
      finding_about(subject, Check::kUnmapped, place_at(access.id),
                    base::format("%s on device %d uses %s, which is on device %d",
                                 describe(access.site, access.bytes).c_str(),
                                 launch_.context.device, subject.title.c_str(), block.device));
  finding.fix =
      base::format("add device(%d) to the region, or copy it with omp_target_memcpy", block.device);
  submit(finding);
}

void TeamWatch::report_invalid(const Access& access, const Block& block) {
  bool is_gone = block.is_gone;
  if (block.has_pieces()) {
    const std::scoped_lock guard(tables_lock());
    const auto piece = entry_at_or_before(block.pieces, access.address);
    is_gone = piece != block.pieces.end() && piece->second.is_freed &&
              access.address - piece->first < piece->second.bytes;
  }
  if (is_repeat(is_gone ? Check::kFreed : Check::kBounds, access.id, block.low)) return;
  submit(invalid_access(block, access.address, describe(access.site, access.bytes),
                        place_at(access.id)));
}

void TeamWatch::report_overrun(const Access& access, const Local& object) {
  if (is_repeat(Check::kBounds, access.id)) return;
  Finding finding{.check = Check::kBounds, .place = place_at(access.id)};
  finding.variable = variable_at(finding.place);
  const auto* start = reinterpret_cast<const void*>(object.begin);
  const char* where = start == nullptr || sim::gantry_sim_is_private(start) ? " on the stack"
                      : shared_.holds(object.begin, 1)                      ? " in shared memory"
                                                                            : "";
  finding.message = base::format(
      "%s at offset %td is outside the %s of %s%s", describe(access.site, access.bytes).c_str(),
      static_cast<ptrdiff_t>(access.address - object.begin), amount(object.bytes).c_str(),
      finding.variable.empty() ? "a variable" : ("'" + finding.variable + "'").c_str(), where);
  finding.fix = "check the index, or make the object larger";
  submit(finding);
}

void TeamWatch::report_misaligned(const Access& access) {
  if (is_repeat(Check::kMisaligned, access.id)) return;
  Finding finding{.check = Check::kMisaligned, .place = place_at(access.id)};
  finding.variable = variable_at(finding.place);
  finding.message =
      describe(access.site, access.bytes) + through(finding.variable) +
      base::format(" needs an address that is a multiple of %u", access.site.alignment);
  if (access.block != nullptr) {
    const Subject subject = access.block->subject_at(access.address);
    finding.message += base::format(", and is at offset %zu of %s", access.address - subject.begin,
                                    subject.title.c_str());
    finding.notes = subject.notes;
  }
  finding.fix = "copy it with memcpy, or align the data; a GPU faults here";
  submit(finding);
}

void TeamWatch::misuse(Taint taint) {
  const SiteId site = taint / 2;
  const Stretch& read = tainted_reads_[site];
  if (read.block == nullptr || is_repeat(Check::kUninitialized, site, read.block->low)) return;
  const Subject subject = subject_of(*read.block, read.address, site);
  Finding finding =
      finding_about(subject, Check::kUninitialized, place_at(site),
                    base::format("a kernel uses %s at offset %zu of %s, which nothing has written",
                                 amount(read.bytes).c_str(), read.address - subject.begin,
                                 subject.title.c_str()));
  if (const Site* source = read.block->garbage_read)
    finding.notes.push_back({"a kernel copied unwritten memory into it here", place_of(*source)});
  finding.fix = fix_for_unwritten(*read.block, read.address);
  submit(finding);
}

void TeamWatch::note_unread_copy(std::string_view name, SiteId site) {
  if (std::ranges::count(launch_.implicit_copies, name) == 0 || is_repeat(Check::kLost, site))
    return;
  const Place place = place_at(site);
  if (is_in_loop_header(place)) return;
  const std::string variable(name);
  submit({.check = Check::kLost,
          .message = "a result is lost: the kernel writes to its own copy of '" + variable +
                     "', which is never read or copied back",
          .place = place,
          .variable = variable,
          .notes = {{"a scalar that no clause names is firstprivate",
                     place_of(launch_.record->origin)}},
          .fix = "if threads accumulate in it, add a clause such as 'reduction(+: " + variable +
                 ")'; otherwise add map(tofrom: " + variable + ")"});
}

void TeamWatch::report_stale(const Access& access) {
  const Block& block = *access.block;
  if (is_repeat(Check::kStale, access.id, block.low)) return;
  const Subject subject = subject_of(block, access.address, access.id);
  Finding finding = finding_about(
      subject, Check::kStale, place_at(access.id),
      base::format("a kernel reads a stale copy of %s: the host has changed offset %zu since the "
                   "device's copy was written",
                   subject.title.c_str(), access.address - subject.begin));
  finding.notes.push_back({"in this region", place_of(launch_.record->origin)});
  finding.fix = "before the region add '#pragma omp target update to(" + block.name + ")'";
  if (block.kind == Kind::kMapping) finding.fix += ", or give it " + block.clause("always, to");
  submit(finding);
}

void TeamWatch::report_race(const Access& access, const Conflict& conflict) {
  const bool is_in_launch = conflict.launch == launch_.record;
  if (is_repeat(Check::kRace, access.id, access.block->low + (is_in_launch ? conflict.site : 0)))
    return;
  const Subject subject = subject_of(*access.block, conflict.address, access.id);
  const bool is_in_team = is_in_launch && conflict.stamp.team - launch_.record->first_team == team_;
  Finding finding =
      finding_about(subject, Check::kRace, place_at(access.id),
                    base::format("a data race %s: %s at offset %zu of %s",
                                 is_in_team     ? "within a team"
                                 : is_in_launch ? "between teams"
                                                : "between constructs that nothing orders",
                                 describe(access.site, access.bytes).c_str(),
                                 conflict.address - subject.begin, subject.title.c_str()));
  add_conflict(finding, conflict, *launch_.record);
  const Place& other = finding.notes.front().place;
  if (conflict.is_under_lock) {
    finding.fix =
        "'critical' and locks keep out only the threads of one team: use '#pragma omp atomic', or "
        "a reduction clause";
  } else if (is_in_launch) {
    const bool is_one_line = other.line == finding.place.line && other.file == finding.place.file;
    const bool both_write = conflict.is_write && access.site.has(Site::kWrites);
    const Pattern pattern = !is_one_line ? Pattern::kTwoLines
                            : both_write ? Pattern::kOverwrite
                                         : Pattern::kUpdate;
    finding.fix = fix_for_race(subject, access.bytes, pattern, is_in_team);
  }
  submit(finding);
}

void TeamWatch::report_double_free(const Block& heap, uintptr_t address) {
  if (is_repeat(Check::kFreed, 0)) return;
  Finding finding = finding_about(heap.subject_at(address), Check::kFreed, place_at(0),
                                  "a block of the device's heap is freed twice");
  finding.fix = "free it once, on one thread";
  submit(finding);
}

void TeamWatch::report_divergence(const Gathering& gathering, SiteId site) {
  if (is_repeat(Check::kBarrier, site)) return;
  const bool is_serial =
      launch_.context.mode == abi::KernelMode::kConverted &&
      (sites_[site].has(Site::kGuarded) || sites_[gathering.site].has(Site::kGuarded));
  submit({.check = Check::kBarrier,
          .message = "the threads of a team wait at different barriers",
          .place = place_at(site),
          .notes = {{base::format("thread %u waits here", gathering.first_thread),
                     place_of(sites_[gathering.site])}},
          .fix = is_serial ? kFixForSerialCode : kFixForDivergence});
}

// It runs outside any simulated thread.
void TeamWatch::note_deadlock() {
  const Gathering& gathering = at_region_barrier_.count > 0 ? at_region_barrier_ : at_team_barrier_;
  if (gathering.count == 0) return;
  report(
      {.check = Check::kBarrier,
       .message = "only " + amount(gathering.count, "thread") + " of a team came to this barrier",
       .place = gathering.site != 0 ? place_of(sites_[gathering.site])
                                    : place_of(launch_.record->origin),
       .thread = Thread{.team = team_, .number = gathering.first_thread},
       .fix = kFixForDivergence});
}

}  // namespace gantry::check
