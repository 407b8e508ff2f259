// Planning the entry to a data region or a kernel.
#include <algorithm>
#include <memory>
#include <shared_mutex>

#include "offload/plan.h"

namespace gantry::offload {
namespace {

constexpr size_t kLeastInBulk = 256;

using Role = Item::Role;

// The shared path finds items that lie in one mapping by comparing them all.
constexpr uint32_t kMostSharedItems = 64;

/// Whether the item keeps its mapping alive. A pointer beside the mapping does not.
bool is_counted(const Item& item) {
  if (item.mapping == nullptr) return false;
  if (item.role != Role::kPointee) return item.role == Role::kStorage;
  return !item.has(abi::kMapReturnAddress) && item.mapping->host.contains(item.host.begin);
}

/// Translates while the lock still keeps the mapping alive, unless it has no memory yet. What was
/// not counted on entry is not counted on exit, whatever has been mapped by then.
void note_entry(Item& item) {
  if (item.mapping != nullptr) item.device_base = item.mapping->translate(item.base);
  if ((item.role == Role::kStorage || item.role == Role::kPointee) && !is_counted(item)) {
    item.role = Role::kIgnored;
  }
}

}  // namespace

// The usual launch finds everything mapped. It then needs only the shared lock.
bool Plan::enter_present(Items& items, Presence presence) {
  if (items.size() > kMostSharedItems) return false;
  const std::shared_lock reading(table_.lock());
  for (Item& item : items) {
    if (item.role == Role::kIgnored) continue;
    if (item.has(abi::kMapAlways | abi::kMapHold | abi::kMapPointerAndObject | abi::kMapPrivate)) {
      return false;
    }
    if (item.role == Role::kAttach) continue;  // Only a new mapping is attached.
    Mapping* mapping = item.role == Role::kPointee ? find_pointee(item.host.begin)
                                                   : table_.first_overlap(item.host);
    item.mapping = mapping;
    if (mapping == nullptr) {
      if (!may_stay_unmapped(item)) return false;
    } else if (mapping->transit != nullptr || !mapping->host.contains(item.host) ||
               item.host.end < item.host.begin ||
               (presence == Presence::kLasting && mapping->is_counted() && mapping->lasting == 0)) {
      return false;
    }
  }
  for (Item& item : items) note_entry(item);
  borrowed_ = is_lasting_ ? nullptr : table_.borrowers().add(items);
  if (borrowed_ == nullptr) items.add_references();
  for (const Item& item : items) {
    if (is_lasting_ && item.holds_reference) ++item.mapping->lasting;
  }
  erasures_at_entry_ = table_.erasures();
  return true;
}

bool Plan::may_stay_unmapped(const Item& item) const {
  if (data_.shares_host_memory) return item.role == Role::kPointee || !item.has(abi::kMapClose);
  return item.role == Role::kPointee && !item.has(abi::kMapPresent);
}

bool Plan::enter_lasting(Items& items) {
  entered_by_sharing_ = enter_present(items, Presence::kLasting);
  return entered_by_sharing_;
}

void Plan::enter(Items& items) {
  entered_by_sharing_ = enter_present(items, Presence::kAny);
  if (entered_by_sharing_) return;
  const std::scoped_lock writing(table_.lock());
  begin_planning(items);
  cohort_ = items.size() >= kLeastInBulk ? Cohort::kInBulk : Cohort::kSingly;
  const uint64_t erasures = table_.erasures();
  for (Item& item : items) place(item, items);
  const bool has_merged = table_.erasures() != erasures;

  for (Item& item : items) {
    if (item.role == Role::kPointee) {
      item.mapping = find_pointee(item.host.begin);
      if (item.mapping == nullptr && !may_stay_unmapped(item)) fail_not_present(site_, item);
    } else if (item.role == Role::kMapped || (item.role == Role::kStorage && has_merged)) {
      item.mapping = table_.first_overlap(item.host);
    }
    if (item.mapping == nullptr) continue;
    const bool is_new = is_marked(*item.mapping, kCreated);
    item.is_in_new_mapping = is_new;
    if (is_counted(item)) count_in(item);
    if (!is_new && item.role == Role::kStorage && item.has(abi::kMapAlways) &&
        item.has(abi::kMapTo)) {
      copy(*item.mapping, item.host, Direction::kToDevice);
    }
  }
  for (Item& item : items) {
    if (item.pointer != 0) attach(item, items);
    note_entry(item);
  }
  if (has_transit_) entering_ = &items;
  erasures_at_entry_ = table_.erasures();
}

// With shared memory, a kernel may get at the data through a pointer that stays in the host's
// memory, and so cannot be attached. `close` is only a hint, and is then better ignored.
bool Plan::would_miss_a_copy(const Item& item, const Items& items) const {
  if (!data_.shares_host_memory || item.has(abi::kMapKernelParameter)) return false;
  uintptr_t pointer = item.pointer;
  for (const Item& other : items.own()) {
    if (other.role == Role::kAttach && other.host.begin == item.host.begin) pointer = other.pointer;
  }
  return pointer != 0 && table_.containing(pointer) == nullptr;
}

void Plan::place(Item& item, const Items& items) {
  item.mapping = nullptr;
  if (item.role != Role::kStorage && item.role != Role::kPrivate && item.role != Role::kMapped) {
    return;
  }
  if (item.host.end < item.host.begin || item.host.size() > PTRDIFF_MAX) {
    fail_impossible_size(site_, item);
  }
  if (item.role == Role::kPrivate) {
    item.mapping = &create(item, Mapping::Kind::kPrivate);
    return;
  }
  Mapping* mapping = table_.first_overlap(item.host);
  if (mapping == nullptr && (may_stay_unmapped(item) || would_miss_a_copy(item, items))) return;
  if (mapping == nullptr && item.has(abi::kMapPresent)) fail_not_present(site_, item);
  if (item.role == Role::kMapped) return;
  if (mapping == nullptr) {
    mapping = &create(item, Mapping::Kind::kCounted);
    table_.insert(*mapping);
  } else if (!mapping->host.contains(item.host)) {
    mapping = &resolve_overlap(item, *mapping);
  }
  item.mapping = mapping;
}

Mapping& Plan::create(const Item& item, Mapping::Kind kind) {
  Mapping& mapping = *Mapping::make(cohort_);
  mapping.host = item.host;
  mapping.base = item.base;
  mapping.kind = kind;
  mapping.where = site_.where;
  mapping.name = item.name;
  mark(mapping, kCreated);
  put_in_transit(mapping);
  return mapping;
}

Mapping& Plan::resolve_overlap(const Item& item, Mapping& first) {
  // Of a variable that is mapped implicitly, only the part that is mapped already counts.
  if (item.has(abi::kMapImplicit) && !is_marked(first, kCreated)) return first;

  // Items of one construct may overlap, since none of them has memory yet.
  Range whole{.begin = std::min(item.host.begin, first.host.begin), .end = item.host.end};
  for (Mapping* other = &first; other != nullptr; other = table_.next_overlap(item.host, *other)) {
    if (!is_marked(*other, kCreated)) fail_extension(site_, item, *other);
    whole.end = std::max(whole.end, other->host.end);
    table_.erase(*other);
  }
  first.host = whole;
  table_.insert(first);
  return first;
}

void Plan::count_in(Item& item) {
  Mapping& mapping = *item.mapping;
  if (item.has(abi::kMapHold)) {
    if (mark(mapping, kHeld)) ++mapping.holds;
  } else if (mapping.is_counted() && mark(mapping, kCounted)) {
    mapping.set_references(mapping.references + 1);
    if (is_lasting_) ++mapping.lasting;
  }
}

// Clang names a pointer by its address, where something else may live by the time that a deferred
// construct runs. Attaching would then spoil that variable's copy.
bool Plan::may_be_gone(const Item& item, const Mapping& holder, const Items& items) const {
  const bool is_from_mapper = &item >= std::to_address(items.own().end());
  if (!item.has(abi::kMapAttach) || is_from_mapper || is_marked(holder, kCounted)) return false;
  // Only some other region has it mapped, so no program can count on finding the pointer there.
  if (holder.is_counted() && holder.lasting == 0 && holder.holds == 0) return true;
  const auto is_its_pointee = [&](const Item& other) { return other.base == item.pointer_value(); };
  return is_deferred_ && std::ranges::none_of(items.own(), is_its_pointee);
}

void Plan::attach(const Item& item, Items& items) {
  Mapping* holder = nullptr;
  if (item.has(abi::kMapLiteral)) {  // The lambda itself may be firstprivate.
    const auto* copy = std::ranges::find_if(items, [&](const Item& other) {
      return other.role == Role::kPrivate && other.host.contains(item.pointer);
    });
    if (copy != items.end()) holder = copy->mapping;
  }
  if (holder == nullptr) holder = table_.containing(item.pointer);
  if (holder == nullptr || item.pointer + sizeof(void*) > holder->host.end) return;
  if (may_be_gone(item, *holder, items)) return;

  Mapping* pointee = item.role == Role::kAttach ? find_pointee(item.host.begin) : item.mapping;
  // A Fortran pointer that is no longer associated is so on the device too.
  const auto renews_descriptor = [&](const Item& other) {
    return other.has(abi::kMapAlways) && other.has(abi::kMapTo) &&
           other.host.contains(item.pointer);
  };
  const bool is_nullified = !item.has(abi::kMapAttach) && item.pointer_value() == 0 &&
                            !is_marked(*holder, kCreated) &&
                            std::ranges::any_of(items.own(), renews_descriptor);
  if (pointee == nullptr && !data_.shares_host_memory && !is_nullified) return;
  const bool either_is_new =
      is_marked(*holder, kCreated) || (pointee != nullptr && is_marked(*pointee, kCreated));
  if (item.has(abi::kMapAttach) && !either_is_new && !item.has(abi::kMapAlways)) return;

  pin(*holder);
  if (pointee != nullptr) {
    pin(*pointee);
    if (!holder->attached.add(item.pointer - holder->host.begin, holder->host.size())) {
      fail_out_of_memory(site_, *holder);
    }
  }
  attachments_.push_back({.holder = holder,
                          .pointer = item.pointer,
                          .pointee = pointee,
                          .value = item.pointer_value()});
}

}  // namespace gantry::offload
