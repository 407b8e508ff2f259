// One stretch of device memory, and all that the checker knows of each of its bytes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "checker/findings/finding.h"
#include "checker/findings/sources.h"
#include "checker/shadow/image.h"
#include "checker/shadow/pages.h"

namespace gantry::check {

struct LaunchRecord;
struct Family;

/// Bits of the state of a byte.
enum State : uint8_t {
  kValid = 1,  ///< Only where it is not implied: see Block::implied.
  kWritten = 2,
  kResult = 4,              ///< A kernel has written it, and nothing has read it since.
  kUsed = 8,                ///< A kernel has written it, and a kernel has read it since.
  kUnchecked = 16,          ///< The device runtime's.
  kOverwrittenOnHost = 32,  ///< Since a kernel wrote it.
};

/// The last write and one read of each granule of 4 or 8 bytes: see races.h.
struct Cells {
  struct Table {
    uint64_t* stamps = nullptr;
    SiteId* sites = nullptr;
  };

  Table writes;
  Table reads;
  uint32_t shift = 0;   ///< Zero until the first access has chosen the granule.
  uintptr_t first = 0;  ///< The block's address, shifted.
  Pages pages;
};

/// A variable or allocation within the heap or shared memory.
struct Piece {
  size_t bytes = 0;
  const char* name = "";
  const Site* made_at = nullptr;
  const Site* freed_at = nullptr;
  bool is_variable = true;
  bool is_freed = false;
};

/// The object that a report is about.
struct Subject {
  uintptr_t begin = 0;
  size_t bytes = 0;
  std::string variable;  ///< Empty if it has no name.
  std::string title;     ///< Such as "'a[0:n]'" or "a block from malloc".
  bool is_gone = false;
  std::vector<Note> notes;  ///< Where it came from and went.
};

struct Block {
  enum class Kind : uint8_t {
    kUnchecked,  ///< A constant, or the device runtime's.
    kMapping,
    kPrivate,     ///< A firstprivate copy.
    kAllocation,  ///< From omp_target_alloc.
    kPinned,      ///< An allocation that the host may use too.
    kVariable,
    kHeap,
    kShared,
  };

  // What every access looks at.
  uintptr_t begin = 0;
  std::atomic<size_t> checked_bytes = 0;  ///< Zero if it has no states, or is gone.
  uint8_t* states = nullptr;
  uint64_t implied = 0;  ///< kValid in each byte, unless the block has pieces.
  /// The host's bytes, and what they were when the device's were last written or copied. Null if
  /// nothing is to be compared.
  std::atomic<const uint8_t*> host = nullptr;
  uint8_t* snapshot = nullptr;
  Cells cells;

  // The rest is under tables_lock(), but shared memory belongs to one host thread.
  Kind kind = Kind::kUnchecked;
  int device = 0;
  size_t bytes = 0;
  uintptr_t low = 0;  ///< An address from here up to `high` is taken to be meant for this block.
  uintptr_t high = 0;
  uintptr_t host_address = 0;  ///< Of a mapping or a declared variable.
  uintptr_t host_base = 0;
  std::string name;
  uint64_t map_type = 0;
  Origin made_at;
  Origin ended_at;
  std::atomic<bool> is_gone = false;
  bool is_host_memory = false;
  bool holds_addresses = false;
  std::atomic<bool> is_exposed =
      false;                  ///< The program has its address, so libraries may use it unseen.
  bool is_filled = false;     ///< From the host.
  bool was_consumed = false;  ///< Read or copied by something that came after `writer`.
  uint32_t widest_write = 0;
  std::shared_ptr<LaunchRecord> writer;
  const Site* last_write = nullptr;
  std::atomic<const Site*> garbage_read = nullptr;  ///< Of unwritten bytes that were stored here.
  std::shared_ptr<Family> family;                   ///< Of the last launch that used it.
  std::map<uintptr_t, Piece> pieces;
  Pages storage;
  Pages state_pages;
  Pages snapshot_pages;

  bool holds(uintptr_t address, size_t count) const {
    return address - begin <= bytes && count <= bytes - (address - begin);
  }
  bool has_pieces() const { return kind == Kind::kHeap || kind == Kind::kShared; }
  uint8_t* state_at(uintptr_t address) const { return states + (address - begin); }
  const uint8_t* data() const { return reinterpret_cast<const uint8_t*>(begin); }

  /// Starts keeping states, all zero, for these bytes.
  void track(Kind new_kind, uintptr_t address, size_t count);

  /// Starts comparing with the host's bytes, if that check is on.
  void watch_host();

  /// Makes the cells, with a granule to suit accesses of this size, unless it has them.
  void prepare_cells(size_t access_bytes);
  void clear_cells(uintptr_t address, size_t count) const;

  /// Makes these bytes valid, unwritten and free of races; or makes them invalid.
  void add_piece(uintptr_t address, const Piece& piece);
  void end_piece(uintptr_t address, const Site* site);

  Subject subject_at(uintptr_t address) const;

  /// "map(to: a[0:n])", say.
  std::string clause(const char* type) const { return "map(" + (type + (": " + name)) + ")"; }
};

/// By Block::low.
template <class Value>
using BlockMap = std::map<uintptr_t, Value>;

/// The entry of `map` with the greatest key that is not above `address`, or its end.
template <class Map>
auto entry_at_or_before(Map& map, uintptr_t address) {
  const auto after = map.upper_bound(address);
  return after == map.begin() ? map.end() : std::prev(after);
}

}  // namespace gantry::check
