// What is mapped on one device.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "base/function_ref.h"
#include "base/stack.h"
#include "base/wait.h"
#include "offload/address_tree.h"
#include "offload/borrowers.h"
#include "offload/items.h"
#include "offload/mapping.h"
#include "sync/shared_lock.h"

namespace gantry::offload {

/// Constructs change it through a Plan. Nothing allocates, copies or waits while it holds the lock.
class MappingTable {
 public:
  /// Each of these takes the lock itself.

  /// The device address of a host address that is mapped, with the range of its mapping.
  struct Found {
    Range host;
    backend::DeviceAddress device;
  };
  std::optional<Found> find(Range range);

  /// Adds a mapping that is never counted. Fails if it overlaps any but its very twin.
  bool add_permanent(Range host, backend::DeviceAddress device, Mapping::Kind kind,
                     const char* name = nullptr);

  /// Removes the mapping of that kind which begins at `host`, if there is one.
  bool remove_permanent(uintptr_t host, Mapping::Kind kind);

  /// Visits the mappings in order of address.
  void for_each(base::FunctionRef<void(Mapping&)> visit);

  /// The rest is for those who hold the lock.
  sync::SharedLock& lock() { return lock_; }
  Borrowers& borrowers() { return borrowers_; }

  /// The lowest mapping that overlaps `range`, which is not empty.
  Mapping* first_overlap(Range range) const {
    const auto [below, above, key_above] = tree_.around(range.begin);
    if (below != nullptr && below->host.end > range.begin) return below;
    return above != nullptr && key_above < range.end ? above : nullptr;
  }

  /// The one after `previous` that overlaps `range`.
  Mapping* next_overlap(Range range, const Mapping& previous) const {
    if (previous.host.end >= range.end) return nullptr;
    return first_overlap({.begin = previous.host.end, .end = range.end});
  }

  Mapping* containing(uintptr_t address) const {
    return first_overlap({.begin = address, .end = address + 1});
  }

  /// What a pointer refers to: the mapping that it points into, or else one that it points just
  /// past or that is a section of the array it points into.
  Mapping* matching(uintptr_t address) const;

  void insert(Mapping& mapping);
  void erase(Mapping& mapping);

  /// Grows with every erase(), so that remembered pointers can be known to be good.
  uint64_t erasures() const { return erasures_; }

  /// Grows whenever a mapping loses its last lasting reference. It may be read without the lock.
  uint64_t epoch() const { return epoch_.load(); }
  void end_epoch() { ++epoch_; }

  uint64_t next_plan_number() { return ++plans_; }

  /// With the exclusive lock: returns once nothing that `items` touch is being filled or drained.
  /// It may let go of the lock meanwhile.
  void await_transits(const Items& items) {
    if (transits_ != 0) [[unlikely]] {
      await_transits_slowly(items);
    }
  }

  /// A plan counts its transit while mappings point to it, and announces its end without a lock.
  void begin_transit() { ++transits_; }
  void end_transit() { --transits_; }
  void announce(Transit& transit, backend::SyncPoint end);

  /// In the child of a fork: drops what vanished threads were mapping or unmapping, and what lies
  /// in their stacks, which the C library gives to new threads.
  void forget_other_threads(std::span<const base::StackExtent> their_stacks);

  /// Ends a mapping's transit, whose copies are done. A drained one leaves the table.
  void settle(Mapping& mapping);

 private:
  void await_transits_slowly(const Items& items);
  Mapping* first_in_transit(const Item& item) const;

  /// Settles the mapping if it can, and otherwise waits a while without the lock.
  void await_transit(Mapping& mapping);

  sync::SharedLock lock_;
  Borrowers borrowers_;
  AddressTree tree_;
  uint64_t erasures_ = 0;
  uint64_t plans_ = 0;
  std::atomic<uint64_t> epoch_ = 0;
  uint32_t transits_ = 0;
  std::atomic<uint32_t> announcements_ = 0;
  base::Bell announced_;
};

}  // namespace gantry::offload
