// What all plans share, and carrying them out.
#include "offload/plan.h"

#include "task/completion.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/os.h"
#include "base/stack.h"
#include "events/data_events.h"

namespace gantry::offload {
namespace {

using Operation = events::Operation::Kind;

/// The compiler does not say how data must be aligned. So the copy gets the host's address modulo
/// the largest alignment that the host's address could be honouring: that of the data itself, or,
/// for something aligned further inside it, that of the whole struct or array.
size_t alignment_for(const Mapping& mapping) {
  constexpr size_t kPage = 4096;
  const auto alignment_of = [](uintptr_t address) { return address & -address; };
  const size_t largest_inside = std::min(std::bit_floor(mapping.host.size()), base::kHugePage);
  return std::max({MemoryPool::kLeastAlignment,
                   std::min(alignment_of(mapping.host.begin), std::max(largest_inside, kPage)),
                   std::min(alignment_of(mapping.base), largest_inside)});
}

events::data::Mapping event_of(const Plan& plan, const Mapping& mapping) {
  return {.construct = &plan,
          .host = mapping.host.begin,
          .bytes = mapping.host.size(),
          .base = mapping.base,
          .device = mapping.device,
          .name = mapping.name,
          .is_private = mapping.kind == Mapping::Kind::kPrivate};
}

events::Place place_at(uintptr_t address, int device) {
  return {.address = reinterpret_cast<void*>(address), .device = device};
}

}  // namespace

void Plan::begin_planning(const Items& items) {
  table_.await_transits(items);
  number_ = table_.next_plan_number();
}

Mapping* Plan::find_pointee(uintptr_t address) const {
  // With shared memory, an address beside a mapping is as good as any other.
  return data_.shares_host_memory ? table_.containing(address) : table_.matching(address);
}

bool Plan::mark(Mapping& mapping, Mark mark) const {
  if (std::exchange(mapping.last_plan, number_) != number_) mapping.marks = 0;
  return (std::exchange(mapping.marks, mapping.marks | mark) & mark) == 0;
}

void Plan::pin(Mapping& mapping) {
  if (!mark(mapping, kPinned)) return;
  ++mapping.pins;
  pinned_.push_back(&mapping);
}

void Plan::put_in_transit(Mapping& mapping) {
  if (!std::exchange(has_transit_, true)) {
    // Relaxed: nobody can see the transit before the table's lock is released.
    transit_.is_submitted.store(false, std::memory_order_relaxed);
    transit_.owner = is_deferred_ ? creator_ : task::this_thread();
    table_.begin_transit();
  }
  pin(mapping);
  mapping.transit = &transit_;
}

// Going around attached pointers, and not restoring them afterwards, means that neither side ever
// holds the other's pointer, even for a moment.
void Plan::copy(Mapping& mapping, Range range, Direction direction) {
  pin(mapping);
  const uintptr_t origin = mapping.host.begin;
  uintptr_t from = std::max(range.begin, origin);
  const uintptr_t end = std::min(range.end, mapping.host.end);
  if (from >= end) return;
  if (mapping.attached.empty()) return add_copy(mapping, {.begin = from, .end = end}, direction);

  size_t search = from - origin - std::min(from - origin, sizeof(void*) - 1);
  while (from < end) {
    const uintptr_t pointer = origin + mapping.attached.next(search, end - origin);
    add_copy(mapping, {.begin = from, .end = pointer}, direction);
    from = pointer + sizeof(void*);
    search = from - origin;
  }
}

void Plan::add_copy(const Mapping& mapping, Range range, Direction direction) {
  if (range.begin >= range.end) return;
  const bool to_host = direction == Direction::kToHost;
  if (to_host && is_deferred_ && base::AbandonedStack::contains(range.begin)) return;
  const backend::DeviceAddress device = mapping.translate(range.begin);
  note_copy(mapping, {.destination = to_host ? range.begin : device,
                      .source = to_host ? device : range.begin,
                      .bytes = range.size(),
                      .direction = direction});
}

void Plan::note_copy(const Mapping& mapping, const backend::Copy& copy) {
  copies_.push_back(copy);
  if (activity_ != nullptr) copied_variables_.push_back(mapping.name);
}

void Plan::take_memory(Mapping& mapping) {
  const size_t alignment = alignment_for(mapping);
  const size_t offset = mapping.host.begin & (alignment - 1);
  mapping.block = data_.pool.allocate(offset + mapping.host.size(), alignment, mapping.cohort);
  if (mapping.block.address == 0) fail_out_of_memory(site_, mapping, data_.pool.why_no_memory());
  mapping.device = mapping.block.address + offset;
  events::data::raise(event_of(*this, mapping));
}

void Plan::allocate(Mapping& mapping) {
  if (activity_ == nullptr) return take_memory(mapping);
  activity_->perform({.kind = Operation::kAllocate,
                      .device = site_.device,
                      .from = place_at(mapping.host.begin, events::kHost),
                      .to = place_at(0, site_.device),
                      .bytes = mapping.host.size(),
                      .variable = mapping.name},
                     [&](events::Operation& operation) {
                       take_memory(mapping);
                       operation.to = place_at(mapping.device, site_.device);
                     });
}

void Plan::free_memory(const Mapping& mapping) {
  events::data::raise(events::data::Unmapping{this, mapping.device});
  if (activity_ == nullptr) return data_.pool.release(mapping.block);
  activity_->perform({.kind = Operation::kFree,
                      .device = site_.device,
                      .from = place_at(mapping.device, site_.device),
                      .bytes = mapping.host.size(),
                      .variable = mapping.name},
                     [&](events::Operation& /*operation*/) { data_.pool.release(mapping.block); });
}

// Until the announcement nobody else touches the mappings that this plan has put in transit.
bool Plan::submit_work(backend::Queue& queue) {
  if (entering_ != nullptr) {
    for (Item& item : *entering_) {
      if (!item.is_in_new_mapping) continue;
      if (item.mapping->device == 0) allocate(*item.mapping);
      item.device_base = item.mapping->translate(item.base);
      if (item.has(abi::kMapTo) && item.role != Item::Role::kMapped) {
        add_copy(*item.mapping, item.host, Direction::kToDevice);
      }
    }
  }
  for (Attachment& attachment : attachments_) {
    if (attachment.pointee != nullptr) {
      attachment.value = attachment.pointee->translate(attachment.value);
    }
    note_copy(*attachment.holder, {.destination = attachment.holder->translate(attachment.pointer),
                                   .source = reinterpret_cast<uintptr_t>(&attachment.value),
                                   .bytes = sizeof attachment.value,
                                   .direction = Direction::kToDevice});
  }
  events::data::raise(events::data::Copies{this, copies_});
  if (activity_ != nullptr) {
    activity_->copy(queue, {.source = site_.device, .destination = site_.device}, copies_,
                    copied_variables_);
  } else if (!copies_.empty()) {
    queue.copy(copies_);
  }
  if (has_transit_)
    table_.announce(transit_, copies_.empty() ? backend::SyncPoint{} : queue.mark());
  return !copies_.empty();
}

void Plan::finish_work() {
  {
    const std::scoped_lock writing(table_.lock());
    unpin_all();
  }
  free_unpinned();
}

// Leaves in pinned_ only the mappings that nothing refers to any more.
void Plan::unpin_all() {
  size_t dead = 0;
  for (Mapping* mapping : pinned_) {
    if (mapping->transit == &transit_) table_.settle(*mapping);
    if (--mapping->pins == 0 && !mapping->is_in_table) pinned_[dead++] = mapping;
  }
  pinned_.truncate(dead);
  if (std::exchange(has_transit_, false)) table_.end_transit();
}

void Plan::free_unpinned() {
  for (Mapping* mapping : pinned_) {
    if (mapping->block.address != 0) free_memory(*mapping);
    Mapping::destroy(mapping);
  }
  pinned_.clear();
  copies_.clear();
  copied_variables_.clear();
  attachments_.clear();
  entering_ = nullptr;
}

}  // namespace gantry::offload
