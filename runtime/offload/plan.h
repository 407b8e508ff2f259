// Mapping in two steps: decide everything under the table's lock, then do it outside.
#pragma once

#include <cstdint>
#include <vector>

#include "abi/strided.h"
#include "backends/queue.h"
#include "base/small_vector.h"
#include "offload/activity.h"
#include "offload/items.h"
#include "offload/mapping_table.h"
#include "offload/memory_pool.h"
#include "offload/messages.h"

namespace gantry::offload {

/// A device's data, as plans need it.
struct DataEnvironment {
  explicit DataEnvironment(backend::Device& device) : pool(device) {}

  MappingTable table;
  MemoryPool pool;

  /// Under `requires unified_shared_memory` or with zero-copy, only `close` items get a copy.
  std::atomic<bool> shares_host_memory = false;
};

/// Use: one of enter(), exit() and update(); then submit(); then, when the queue is done, finish().
/// After that it may be used again.
///
/// Planning is atomic, and changes each mapping's count once, however many items lie in it. From
/// planning until their copies are done, new and dying mappings are in transit, and any other
/// construct that touches one waits before it plans.
class Plan {
 public:
  /// `activity` is null if nobody listens.
  Plan(DataEnvironment& data, Site site, Activity* activity = nullptr)
      : data_(data), table_(data.table), site_(site), activity_(activity) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// After submit() each item knows its device address. Unless the plan is lasting, `items` must
  /// live until they exit.
  void enter(Items& items);

  /// Enters only if all the data is present and will stay so for the rest of the table's epoch.
  /// Then there is nothing to submit, and an exit within that epoch only drops references.
  bool enter_lasting(Items& items);

  /// `items` may be the ones that entered, or may be new.
  void exit(Items& items);

  /// `sections` has the shape of each non-contiguous item, in order.
  void update(Items& items, std::span<const abi::StridedSection> sections);

  /// Allocates, and gives the queue the copies. Returns whether there were any.
  bool submit(backend::Queue& queue) { return !pinned_.empty() && submit_work(queue); }

  void finish() {
    if (!pinned_.empty()) finish_work();
  }

  /// Says that the host may be ending by the time that copies to it run.
  void set_deferred(const void* creator) {
    is_deferred_ = true;
    creator_ = creator;
  }

  /// Says that its references are a data construct's, and so outlast it.
  void set_lasting() { is_lasting_ = true; }

  /// After a kernel's launch: tells the queue what the exit is likely to copy back.
  void foresee_exit(backend::Queue& queue) const {
    if (entering_ != nullptr) foresee_copies(queue);
  }

 private:
  /// Bits of Mapping::marks.
  enum Mark : uint8_t { kCreated = 1, kCounted = 2, kHeld = 4, kPinned = 8 };

  /// A pointer in `holder`'s device copy that is to point into `pointee`'s.
  struct Attachment {
    Mapping* holder;
    uintptr_t pointer;
    Mapping* pointee;  ///< Null for host memory that the device shares.
    uintptr_t value;   ///< The host's value, until submit() makes it the device's.
  };

  using Direction = backend::Copy::Direction;

  static constexpr uint64_t kNotEntered = UINT64_MAX;

  // plan_enter.cpp
  enum class Presence : uint8_t { kAny, kLasting };
  bool enter_present(Items& items, Presence presence);
  void place(Item& item, const Items& items);
  bool would_miss_a_copy(const Item& item, const Items& items) const;
  Mapping& create(const Item& item, Mapping::Kind kind);
  Mapping& resolve_overlap(const Item& item, Mapping& first);
  bool may_stay_unmapped(const Item& item) const;
  void count_in(Item& item);
  bool may_be_gone(const Item& item, const Mapping& holder, const Items& items) const;
  void attach(const Item& item, Items& items);

  // plan_exit.cpp
  bool exit_staying(Items& items);
  Mapping* find_for_exit(const Item& item) const;
  void foresee_copies(backend::Queue& queue) const;
  void count_out(const Item& item);
  void count_out_lasting(Mapping& mapping);
  void point_back_to_host(const Item& item);
  void copy_runs(Mapping& mapping, Range first, std::span<const abi::StridedSection::Axis> axes,
                 Direction direction);

  // plan.cpp
  void begin_planning(const Items& items);
  Mapping* find_pointee(uintptr_t address) const;
  bool is_marked(const Mapping& mapping, Mark mark) const {
    return mapping.last_plan == number_ && (mapping.marks & mark) != 0;
  }
  bool mark(Mapping& mapping, Mark mark) const;  ///< Returns whether the mark is new.
  void pin(Mapping& mapping);
  void put_in_transit(Mapping& mapping);
  void copy(Mapping& mapping, Range range, Direction direction);
  void add_copy(const Mapping& mapping, Range range, Direction direction);
  void note_copy(const Mapping& mapping, const backend::Copy& copy);
  void allocate(Mapping& mapping);
  void take_memory(Mapping& mapping);
  void free_memory(const Mapping& mapping);
  bool submit_work(backend::Queue& queue);
  void finish_work();
  void unpin_all();
  void free_unpinned();

  DataEnvironment& data_;
  MappingTable& table_;
  Site site_;
  Activity* activity_;
  uint64_t number_ = 0;
  uint64_t erasures_at_entry_ = kNotEntered;
  Borrowers::Entry* borrowed_ = nullptr;  ///< Set if it entered without counting.
  bool entered_by_sharing_ = false;
  Cohort cohort_ = Cohort::kSingly;  ///< Of the mappings that it makes.
  const void* creator_ = nullptr;    ///< Of a deferred construct's task.
  bool is_deferred_ = false;
  bool is_lasting_ = false;
  bool has_transit_ = false;
  Transit transit_;
  Items* entering_ = nullptr;  ///< Set if the plan creates mappings, to be filled from them.
  base::SmallVector<Mapping*, 8> pinned_;
  base::SmallVector<backend::Copy, 4> copies_;
  base::SmallVector<const char*, 8> copied_variables_;  ///< For the activity: a name for each copy.
  base::SmallVector<Attachment, 2> attachments_;
};

}  // namespace gantry::offload
