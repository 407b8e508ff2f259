// Kernels that use mappings without counting references to them.
#pragma once

#include <array>
#include <atomic>

#include "base/os.h"
#include "offload/items.h"
#include "sync/shared_lock.h"

namespace gantry::offload {

/// A count matters only when some construct lowers it. So a kernel whose data is all there just
/// lists its items, as with hazard pointers, and whoever is about to lower a count first adds the
/// references of those listed. A launch then writes no mapping, however many threads use it.
class Borrowers {
 public:
  using Entry = std::atomic<Items*>;

  /// Under the table's shared lock. Null if the calling thread's entry is in use.
  Entry* add(Items& items) {
    Entry& entry = slots_[sync::SharedLock::slot_of_this_thread()].entry;
    Items* none = nullptr;
    return entry.compare_exchange_strong(none, &items) ? &entry : nullptr;
  }

  /// Needs no lock. Returns false if the items' references have been counted, or are being.
  static bool remove(Entry& entry, Items& items) {
    Items* own = &items;
    return entry.compare_exchange_strong(own, nullptr);
  }

  /// Under the exclusive lock: counts the references of all, which are then no longer listed.
  void count_references() {
    for (uint32_t i = 0; i < sync::SharedLock::slots_in_use(); ++i) {
      if (slots_[i].entry.load() == nullptr) continue;
      if (Items* items = slots_[i].entry.exchange(nullptr)) items->add_references();
    }
  }

 private:
  struct alignas(base::kCacheLine) Slot {
    Entry entry = nullptr;
  };

  std::array<Slot, sync::SharedLock::kSlots> slots_;
};

}  // namespace gantry::offload
