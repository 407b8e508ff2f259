// Planning the exit from a data region or a kernel, and updates.
#include <algorithm>
#include <shared_mutex>
#include <utility>

#include "offload/plan.h"

namespace gantry::offload {
namespace {

using Role = Item::Role;

/// Relaxed, like the additions on entry: a count that stays above zero publishes nothing.
bool drop_unless_last(Mapping& mapping) {
  uint64_t count = mapping.references.load(std::memory_order_relaxed);
  while (count > 1) {
    if (mapping.references.compare_exchange_weak(count, count - 1, std::memory_order_relaxed)) {
      return true;
    }
  }
  return false;
}

}  // namespace

// The mirror of enter_present(), for a kernel whose data all stays mapped.
bool Plan::exit_staying(Items& items) {
  const std::shared_lock reading(table_.lock());
  const bool pointers_are_good = table_.erasures() == erasures_at_entry_;
  for (Item& item : items) {
    if (!item.holds_reference) continue;
    const bool stays = (pointers_are_good || find_for_exit(item) == item.mapping) &&
                       drop_unless_last(*item.mapping);
    if (stays) continue;
    for (Item& earlier : std::span(items.begin(), &item)) {
      if (earlier.holds_reference) earlier.mapping->references.fetch_add(1);
    }
    return false;
  }
  return true;
}

Mapping* Plan::find_for_exit(const Item& item) const {
  if (item.role == Role::kStorage) return table_.first_overlap(item.host);
  const bool counts = item.role == Role::kPointee && !item.has(abi::kMapReturnAddress);
  return counts ? table_.containing(item.host.begin) : nullptr;
}

void Plan::exit(Items& items) {
  if (borrowed_ != nullptr && Borrowers::remove(*std::exchange(borrowed_, nullptr), items)) return;
  if (entered_by_sharing_ && exit_staying(items)) return;
  std::unique_lock writing(table_.lock());
  begin_planning(items);
  table_.borrowers().count_references();
  const bool has_entered = erasures_at_entry_ != kNotEntered;
  const bool pointers_are_good = table_.erasures() == erasures_at_entry_;
  for (Item& item : items) {
    if (item.role != Role::kStorage && item.role != Role::kPointee) continue;
    if (!pointers_are_good) item.mapping = find_for_exit(item);
    if (item.mapping != nullptr) {
      count_out(item);
    } else if (item.has(abi::kMapPresent) && !has_entered && !data_.shares_host_memory) {
      fail_not_present(site_, item);
    }
  }
  for (const Item& item : items) {
    if ((item.role != Role::kStorage && item.role != Role::kPointee) || item.mapping == nullptr) {
      continue;
    }
    Mapping& mapping = *item.mapping;
    const bool is_dying = mapping.is_unreferenced();
    if (is_dying) put_in_transit(mapping);
    if (is_dying && item.pointer != 0 && data_.shares_host_memory) point_back_to_host(item);
    if (!item.has(abi::kMapFrom) || !(is_dying || item.has(abi::kMapAlways))) continue;
    if (!mapping.host.contains(item.host) && !item.has(abi::kMapImplicit)) {
      warn_partly_mapped(site_, item, mapping);
    }
    copy(mapping, item.host, Direction::kToHost);
  }
  if (!copies_.empty() || !attachments_.empty()) return;
  unpin_all();
  writing.unlock();
  free_unpinned();
}

// With shared memory, device code goes on using a link variable after its `close` copy is gone.
void Plan::point_back_to_host(const Item& item) {
  Mapping* holder = table_.containing(item.pointer);
  if (holder == nullptr || holder->kind != Mapping::Kind::kDeclared) return;
  pin(*holder);
  attachments_.push_back({.holder = holder,
                          .pointer = item.pointer,
                          .pointee = nullptr,
                          .value = item.pointer_value()});
}

void Plan::count_out(const Item& item) {
  Mapping& mapping = *item.mapping;
  if (item.has(abi::kMapHold)) {
    if (mark(mapping, kHeld) && mapping.holds > 0) --mapping.holds;
  } else if (item.has(abi::kMapDelete)) {
    mapping.set_references(0);
    if (mapping.lasting != 0) count_out_lasting(mapping);
  } else if (mark(mapping, kCounted) && mapping.references > 0) {
    mapping.set_references(mapping.references - 1);
    if (mapping.lasting != 0) count_out_lasting(mapping);
  }
}

void Plan::count_out_lasting(Mapping& mapping) {
  mapping.lasting = std::min(mapping.lasting - (is_lasting_ ? 1 : 0), mapping.references.load());
  if (mapping.lasting == 0) table_.end_epoch();
}

// What a region has mapped by itself, it will most likely be the one to unmap.
void Plan::foresee_copies(backend::Queue& queue) const {
  for (const Item& item : *entering_) {
    if (!item.is_in_new_mapping || item.role != Role::kStorage || !item.has(abi::kMapFrom))
      continue;
    queue.read_ahead(item.device_base + (item.host.begin - item.base), item.host.size());
  }
}

void Plan::update(Items& items, std::span<const abi::StridedSection> sections) {
  const std::scoped_lock writing(table_.lock());
  begin_planning(items);
  const abi::StridedSection* next_section = sections.data();
  for (const Item& item : items) {
    const abi::StridedSection* section =
        item.has(abi::kMapNonContiguous) ? next_section++ : nullptr;
    if (item.role != Role::kStorage && item.role != Role::kMapped) continue;
    Mapping* mapping = table_.first_overlap(item.host);
    const bool is_whole = mapping != nullptr && mapping->host.contains(item.host);
    const bool is_missing = item.role == Role::kMapped ? mapping == nullptr : !is_whole;
    if (item.has(abi::kMapPresent) && is_missing && !data_.shares_host_memory) {
      fail_not_present(site_, item);
    }
    if (mapping == nullptr || item.role == Role::kMapped ||
        !item.has(abi::kMapTo | abi::kMapFrom)) {
      continue;
    }
    if (!is_whole && !item.has(abi::kMapImplicit)) warn_partly_mapped(site_, item, *mapping);
    const Direction direction = item.has(abi::kMapTo) ? Direction::kToDevice : Direction::kToHost;
    for (; mapping != nullptr; mapping = table_.next_overlap(item.host, *mapping)) {
      if (section == nullptr) {
        copy(*mapping, item.host, direction);
      } else {
        copy_runs(*mapping, {.begin = item.host.begin, .end = item.host.begin + section->run},
                  section->axes, direction);
      }
    }
  }
}

void Plan::copy_runs(Mapping& mapping, Range first, std::span<const abi::StridedSection::Axis> axes,
                     Direction direction) {
  if (axes.empty()) return copy(mapping, first, direction);
  const auto [count, pitch] = axes.front();
  const Range all{.begin = first.begin, .end = first.end + (count - 1) * pitch};
  if (axes.size() == 1 && mapping.attached.empty() && mapping.host.contains(all)) {
    const uint32_t before = copies_.size();
    copy(mapping, first, direction);
    if (copies_.size() == before) return;
    copies_.back().rows = count;
    copies_.back().source_pitch = copies_.back().destination_pitch = pitch;
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    copy_runs(mapping, first.shifted(i * pitch), axes.subspan(1), direction);
  }
}

}  // namespace gantry::offload
