#include "offload/mapping_table.h"
#include "base/invariant.h"
#include "task/completion.h"

#include <shared_mutex>

namespace gantry::offload {
namespace {

constexpr Range kEverything{.begin = 0, .end = UINTPTR_MAX};

}  // namespace

std::optional<MappingTable::Found> MappingTable::find(Range range) {
  const auto describe = [&](const Mapping* mapping) -> std::optional<Found> {
    if (mapping == nullptr) return std::nullopt;
    return Found{.host = mapping->host, .device = mapping->translate(range.begin)};
  };
  {
    const std::shared_lock reading(lock_);
    const Mapping* mapping = first_overlap(range);
    if (mapping == nullptr || mapping->transit == nullptr) return describe(mapping);
  }
  const std::scoped_lock writing(lock_);
  for (;;) {
    Mapping* mapping = first_overlap(range);
    if (mapping == nullptr || mapping->transit == nullptr) return describe(mapping);
    await_transit(*mapping);
  }
}

bool MappingTable::add_permanent(Range host, backend::DeviceAddress device, Mapping::Kind kind,
                                 const char* name) {
  const std::scoped_lock writing(lock_);
  if (const Mapping* other = first_overlap(host)) {
    return other->kind == kind && other->host == host && other->device == device;
  }
  Mapping* mapping = Mapping::make(Cohort::kSingly);
  mapping->host = host;
  mapping->base = host.begin;
  mapping->device = device;
  mapping->kind = kind;
  mapping->name = name;
  insert(*mapping);
  return true;
}

bool MappingTable::remove_permanent(uintptr_t host, Mapping::Kind kind) {
  const std::scoped_lock writing(lock_);
  Mapping* mapping = containing(host);
  if (mapping == nullptr || mapping->host.begin != host || mapping->kind != kind ||
      mapping->holds != 0) {
    return false;
  }
  erase(*mapping);
  if (mapping->pins == 0) Mapping::destroy(mapping);
  return true;
}

void MappingTable::for_each(base::FunctionRef<void(Mapping&)> visit) {
  const std::scoped_lock writing(lock_);
  borrowers_.count_references();
  for (Mapping* mapping = first_overlap(kEverything); mapping != nullptr;
       mapping = next_overlap(kEverything, *mapping)) {
    visit(*mapping);
  }
}

Mapping* MappingTable::matching(uintptr_t address) const {
  const auto [below, above, key_above] = tree_.around(address);
  if (below != nullptr && address < below->host.end) return below;
  if (address == 0) return nullptr;
  if (above != nullptr && above->base <= address) return above;
  if (below == nullptr) return nullptr;
  // What lies just past a scalar is the next variable, and not the end of an array.
  const bool is_end = address == below->host.end && below->host.size() > sizeof(long double);
  return is_end || address <= below->base ? below : nullptr;
}

void MappingTable::insert(Mapping& mapping) {
  GANTRY_ASSERT(!mapping.is_in_table, "a mapping is in the table twice");
  GANTRY_ASSERT(first_overlap(mapping.host) == nullptr, "two mappings overlap");
  mapping.is_in_table = true;
  tree_.insert(mapping.host.begin, &mapping);
}

void MappingTable::erase(Mapping& mapping) {
  GANTRY_ASSERT(mapping.is_in_table, "a mapping that is not in the table is erased");
  mapping.is_in_table = false;
  tree_.erase(mapping.host.begin);
  ++erasures_;
}

void MappingTable::announce(Transit& transit, backend::SyncPoint end) {
  GANTRY_ASSERT(!transit.is_submitted.load(), "a transfer is submitted twice");
  transit.end = end;
  // Release: publishes the point and the device addresses. The addition orders it for sleepers.
  transit.is_submitted.store(true, std::memory_order_release);
  announcements_.fetch_add(1);
  announced_.ring();
}

void MappingTable::settle(Mapping& mapping) {
  mapping.transit = nullptr;
  if (mapping.is_in_table && mapping.is_unreferenced()) erase(mapping);
}

void MappingTable::forget_other_threads(std::span<const base::StackExtent> their_stacks) {
  lock_.forget_readers();
  borrowers_.count_references();  // While the stacks that hold their items are still whole.
  const auto erase_if = [&](Range range, auto is_theirs) {
    for (Mapping* mapping = first_overlap(range); mapping != nullptr;
         mapping = next_overlap(range, *mapping)) {
      if (is_theirs(*mapping)) erase(*mapping);
    }
  };
  for (const base::StackExtent& stack : their_stacks)
    erase_if({stack.begin, stack.begin + stack.size}, [](const Mapping&) { return true; });
  if (transits_ == 0) return;
  erase_if(kEverything, [](const Mapping& mapping) {
    return mapping.transit != nullptr && mapping.transit->owner != task::this_thread();
  });
}

Mapping* MappingTable::first_in_transit(const Item& item) const {
  const auto in_transit = [](Mapping* mapping) {
    return mapping != nullptr && mapping->transit != nullptr ? mapping : nullptr;
  };
  if (item.role == Item::Role::kIgnored || item.role == Item::Role::kPrivate) return nullptr;
  if (item.pointer != 0) {
    if (Mapping* holder = in_transit(containing(item.pointer))) return holder;
  }
  if (item.role == Item::Role::kPointee || item.role == Item::Role::kAttach) {
    return in_transit(matching(item.host.begin));
  }
  Mapping* mapping = first_overlap(item.host);
  while (mapping != nullptr && mapping->transit == nullptr) {
    mapping = next_overlap(item.host, *mapping);
  }
  return mapping;
}

void MappingTable::await_transits_slowly(const Items& items) {
  // Anything may have changed while the lock was free, so it takes one whole pass without waiting.
  for (bool has_waited = true; has_waited;) {
    has_waited = false;
    for (const Item& item : items) {
      while (Mapping* mapping = first_in_transit(item)) {
        has_waited = true;
        await_transit(*mapping);
      }
    }
  }
}

// A waiter has planned nothing yet, and those that it waits for wait only for their device, so
// there is no cycle. The transit belongs to its plan, and may be read only under the lock.
void MappingTable::await_transit(Mapping& mapping) {
  GANTRY_ASSERT(mapping.transit != nullptr, "a thread waits for a mapping that is at rest");
  const uint32_t announcements = announcements_.load();
  const bool is_submitted = mapping.transit->is_submitted.load();
  const backend::SyncPoint end = is_submitted ? mapping.transit->end : backend::SyncPoint{};
  if (is_submitted && end.is_reached()) return settle(mapping);
  lock_.unlock();
  if (is_submitted) {
    end.wait();
  } else {
    base::wait_until(announced_, [&] { return announcements_.load() != announcements; });
  }
  lock_.lock();
}

}  // namespace gantry::offload
