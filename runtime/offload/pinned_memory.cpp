#include "offload/pinned_memory.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>
#include <vector>

namespace gantry::offload::pinned_memory {
namespace {

struct Driver {
  backend::Backend* family;
  backend::Device* device;
};

/// Pages that were registered in one call.
struct Segment {
  uintptr_t end;
  size_t users = 0;
  std::vector<backend::DeviceAddress> on_device;  ///< For each driver; zero if it has refused.
};

struct Pages {
  Pages(const void* start, size_t bytes) {
    const auto page = static_cast<uintptr_t>(getpagesize());
    begin = reinterpret_cast<uintptr_t>(start) & -page;
    end = (reinterpret_cast<uintptr_t>(start) + std::max<size_t>(bytes, 1) + page - 1) & -page;
  }

  uintptr_t begin;
  uintptr_t end;
};

struct Tables {
  std::vector<Driver> drivers;
  std::map<uintptr_t, Segment> segments;        ///< By their starts. None overlap.
  std::multimap<const void*, size_t> requests;  ///< The bytes that each add() was given.

  auto segments_in(Pages pages) {
    auto first = segments.upper_bound(pages.begin);
    if (first != segments.begin() && std::prev(first)->second.end > pages.begin) --first;
    return std::ranges::subrange(first, segments.lower_bound(pages.end));
  }

  void catch_up(uintptr_t begin, Segment& segment) {
    for (const Driver& driver : drivers | std::views::drop(segment.on_device.size())) {
      backend::DeviceAddress address = 0;
      const bool is_held =
          driver.device->register_host_memory(begin, segment.end - begin, address).ok();
      segment.on_device.push_back(is_held ? address : 0);
    }
  }

  void fill_gaps(Pages pages) {
    uintptr_t covered = pages.begin;
    for (const auto& [begin, segment] : segments_in(pages)) {
      if (begin > covered) segments[covered].end = begin;
      covered = segment.end;
    }
    if (covered < pages.end) segments[covered].end = pages.end;
  }
};

constinit base::Lock tables_lock;

/// Under the lock.
Tables& tables() {
  static constinit Tables* made = nullptr;
  if (made == nullptr) made = new Tables;
  return *made;
}

}  // namespace

bool add(const void* begin, size_t bytes) {
  const std::scoped_lock guard(tables_lock);
  tables().requests.emplace(begin, bytes);
  tables().fill_gaps({begin, bytes});
  bool is_held = true;
  for (auto& [start, segment] : tables().segments_in({begin, bytes})) {
    ++segment.users;
    tables().catch_up(start, segment);
    is_held &= std::ranges::any_of(segment.on_device, std::identity());
  }
  return is_held;
}

void remove(const void* begin) {
  const std::scoped_lock guard(tables_lock);
  const auto request = tables().requests.extract(begin);
  if (!request) return;
  const auto segments = tables().segments_in({begin, request.mapped()});
  for (auto next = segments.begin(); next != segments.end();) {
    const auto current = next++;
    auto& [start, segment] = *current;
    if (--segment.users > 0) continue;
    for (size_t i = 0; i < segment.on_device.size(); ++i) {
      if (segment.on_device[i] != 0)
        tables().drivers[i].device->unregister_host_memory(start, segment.end - start);
    }
    tables().segments.erase(current);
  }
}

void register_with(backend::Backend& family, backend::Device& device) {
  const std::scoped_lock guard(tables_lock);
  if (std::ranges::count(tables().drivers, &family, &Driver::family) > 0) return;
  tables().drivers.push_back({&family, &device});
  for (auto& [start, segment] : tables().segments) tables().catch_up(start, segment);
}

void* address_for(const backend::Backend& family, const void* begin, size_t bytes) {
  const std::scoped_lock guard(tables_lock);
  const std::vector<Driver>& drivers = tables().drivers;
  const auto driver = std::ranges::find(drivers, &family, &Driver::family);
  if (driver == drivers.end()) return nullptr;
  std::optional<uintptr_t> shift;
  for (const auto& [start, segment] : tables().segments_in({begin, bytes})) {
    const backend::DeviceAddress address = segment.on_device[driver - drivers.begin()];
    if (address == 0 || shift.value_or(address - start) != address - start) return nullptr;
    shift = address - start;
  }
  return shift ? reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(begin) + *shift) : nullptr;
}

base::Lock& lock() { return tables_lock; }

}  // namespace gantry::offload::pinned_memory
