#include "offload/allocations.h"

#include <algorithm>
#include <string>

#include "base/diagnostics.h"
#include "base/loader.h"
#include "events/data_events.h"
#include "offload/activity.h"
#include "offload/messages.h"

namespace gantry::offload {
namespace {

using events::Operation;

// What GPU drivers give, and so what libraries count on.
constexpr size_t kAlignment = 256;

std::string at(const void* caller) {
  const std::string line = base::line_of_call(caller);
  return line.empty() ? line : " at " + line;
}

}  // namespace

void* Allocations::allocate(size_t bytes, backend::MemoryKind kind, events::Caller caller) {
  Block block;
  perform_routine({.kind = Operation::Kind::kAllocate,
                   .device = number_,
                   .to = {.device = number_},
                   .bytes = bytes},
                  caller, [&](Operation& operation) {
                    block = kind == backend::MemoryKind::kDevice
                                ? data_.pool.allocate(bytes, kAlignment)
                                : Block{.address = device_.allocate(bytes, kAlignment, kind),
                                        .bytes = bytes};
                    operation.to.address = reinterpret_cast<void*>(block.address);
                  });
  auto* address = reinterpret_cast<void*>(block.address);
  if (address == nullptr) return nullptr;
  events::data::raise(events::data::Allocation{block.address, bytes, caller.code});
  const std::scoped_lock guard(lock_);
  live_[block.address] = {.block = block,
                          .bytes = bytes,
                          .kind = kind,
                          .allocated_by = caller.code,
                          .freed_by = nullptr};
  return address;
}

void Allocations::free(void* address, events::Caller caller) {
  std::unique_lock guard(lock_);
  const auto found = live_.find(reinterpret_cast<uintptr_t>(address));
  if (found == live_.end()) fail_to_free(reinterpret_cast<uintptr_t>(address), caller.code);
  Record record = found->second;
  record.freed_by = caller.code;
  live_.erase(found);
  freed_.push_front(record);
  if (freed_.size() > kRememberedFrees) freed_.pop_back();
  guard.unlock();
  events::data::raise(events::data::Free{record.block.address, caller.code});

  perform_routine({.kind = Operation::Kind::kFree,
                   .device = number_,
                   .from = {.address = address, .device = number_},
                   .bytes = record.bytes},
                  caller, [&](Operation& /*operation*/) {
                    if (record.kind == backend::MemoryKind::kDevice) {
                      return data_.pool.release(record.block);
                    }
                    device_.free(record.block.address, record.kind);
                  });
}

void Allocations::fail_to_free(backend::DeviceAddress address, const void* caller) {
  std::string reason =
      "it is not a live block from omp_target_alloc on this device; check the device number";
  data_.table.for_each([&](const Mapping& mapping) {
    if (mapping.transit != nullptr || address - mapping.device >= mapping.host.size()) return;
    reason = "it is the device's copy of " + describe(mapping) + "; unmap that instead";
  });
  const auto earlier =
      std::ranges::find_if(freed_, [&](const Record& one) { return one.block.address == address; });
  if (earlier != freed_.end()) {
    reason =
        base::format("this block of %zu bytes, allocated%s, was already freed%s", earlier->bytes,
                     at(earlier->allocated_by).c_str(), at(earlier->freed_by).c_str());
  }
  const std::string line = base::line_of_call(caller);
  base::fail("%s%somp_target_free cannot free %#lx on device %d: %s%s", line.c_str(),
             line.empty() ? "" : ": ", address, number_, reason.c_str(), debug_hint(!line.empty()));
}

}  // namespace gantry::offload
