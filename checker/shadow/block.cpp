#include "checker/shadow/block.h"

#include <algorithm>
#include <cstring>

#include "abi/offload.h"
#include "base/diagnostics.h"
#include "checker/findings/log.h"

namespace gantry::check {
namespace {

const char* type_name(uint64_t type) {
  const bool is_to = (type & abi::kMapTo) != 0;
  if ((type & abi::kMapFrom) != 0) return is_to ? "tofrom" : "from";
  return is_to ? "to" : "alloc";
}

std::string quoted(const std::string& name, const char* otherwise) {
  return name.empty() ? otherwise : "'" + name + "'";
}

Subject describe_piece(uintptr_t address, const Piece& piece) {
  Subject subject{.begin = address,
                  .bytes = piece.bytes,
                  .variable = piece.name,
                  .title = quoted(piece.name, piece.is_variable ? "a variable that a team shares"
                                                                : "a block of the device's heap"),
                  .is_gone = piece.is_freed};
  if (piece.made_at != nullptr && piece.made_at->line != 0) {
    subject.notes.push_back({piece.is_variable ? "it is declared here" : "it was allocated here",
                             place_of(*piece.made_at)});
  }
  if (piece.is_freed && !piece.is_variable && piece.freed_at->line != 0)
    subject.notes.push_back({"it was freed here", place_of(*piece.freed_at)});
  return subject;
}

Subject describe_nearest_piece(const std::map<uintptr_t, Piece>& pieces, uintptr_t address) {
  const auto before = entry_at_or_before(pieces, address);
  const auto after = pieces.upper_bound(address);
  if (before == pieces.end() && after == pieces.end())
    return {.begin = address, .title = "any variable or allocation"};
  const bool is_after_nearer =
      before == pieces.end() ||
      (after != pieces.end() && address >= before->first + before->second.bytes &&
       after->first - address < address - (before->first + before->second.bytes));
  const auto& [begin, piece] = is_after_nearer ? *after : *before;
  return describe_piece(begin, piece);
}

}  // namespace

void Block::track(Kind new_kind, uintptr_t address, size_t count) {
  kind = new_kind;
  begin = address;
  bytes = count;
  state_pages = Pages::for_shadow(count);
  states = state_pages.data();
  implied = has_pieces() ? 0 : UINT64_MAX / UINT8_MAX * kValid;
  checked_bytes = count;
}

void Block::watch_host() {
  if (!is_enabled(Check::kStale) && !is_enabled(Check::kCopyBack) &&
      !is_enabled(Check::kStaleOnHost))
    return;
  snapshot_pages = Pages::for_shadow(bytes);
  snapshot = snapshot_pages.data();
  host = reinterpret_cast<const uint8_t*>(host_address);
}

void Block::prepare_cells(size_t access_bytes) {
  if (cells.shift != 0) return;
  cells.shift = access_bytes == 8 && !has_pieces() ? 3 : 2;
  cells.first = begin >> cells.shift;
  const size_t count = (bytes >> cells.shift) + 2;
  cells.pages = Pages::for_shadow(2 * count * (sizeof(uint64_t) + sizeof(SiteId)));
  auto* stamps = reinterpret_cast<uint64_t*>(cells.pages.data());
  auto* sites = reinterpret_cast<SiteId*>(stamps + 2 * count);
  cells.writes = {.stamps = stamps, .sites = sites};
  cells.reads = {.stamps = stamps + count, .sites = sites + count};
}

void Block::clear_cells(uintptr_t address, size_t count) const {
  if (cells.shift == 0 || count == 0) return;
  const size_t first = (address >> cells.shift) - cells.first;
  const size_t end = ((address + count - 1) >> cells.shift) - cells.first + 1;
  for (uint64_t* stamps : {cells.writes.stamps, cells.reads.stamps})
    std::fill(stamps + first, stamps + end, 0);
}

void Block::add_piece(uintptr_t address, const Piece& piece) {
  const auto earlier = entry_at_or_before(pieces, address);
  if (earlier != pieces.end() && earlier->first + earlier->second.bytes > address)
    pieces.erase(earlier);
  pieces.erase(pieces.lower_bound(address), pieces.upper_bound(address + piece.bytes));
  pieces[address] = piece;
  std::memset(state_at(address), kValid, piece.bytes);
  clear_cells(address, piece.bytes);
}

void Block::end_piece(uintptr_t address, const Site* site) {
  const auto found = pieces.find(address);
  if (found == pieces.end()) return;
  found->second.is_freed = true;
  found->second.freed_at = site;
  std::memset(state_at(address), 0, found->second.bytes);
}

Subject Block::subject_at(uintptr_t address) const {
  const std::scoped_lock guard(tables_lock());
  if (has_pieces()) return describe_nearest_piece(pieces, address);
  const bool is_allocation = kind == Kind::kAllocation || kind == Kind::kPinned;
  Subject subject{
      .begin = begin,
      .bytes = bytes,
      .variable = name.substr(0, name.ends_with(']') ? name.rfind('[') : name.npos),
      .title = quoted(name, is_allocation ? "a block from omp_target_alloc" : "a device object"),
      .is_gone = is_gone};
  if (is_allocation) subject.notes.push_back({"it was allocated here", place_of(made_at)});
  if (kind == Kind::kPrivate)
    subject.notes.push_back({"it is firstprivate here", place_of(made_at)});
  if (kind == Kind::kMapping) {
    subject.notes.push_back({base::format("%s was mapped here%s, as '%s'", subject.title.c_str(),
                                          (map_type & abi::kMapImplicit) != 0 ? " implicitly" : "",
                                          type_name(map_type)),
                             place_of(made_at)});
  }
  if (is_gone) {
    subject.notes.push_back(
        {is_allocation ? "it was freed here" : "it was unmapped here", place_of(ended_at)});
  }
  return subject;
}

}  // namespace gantry::check
