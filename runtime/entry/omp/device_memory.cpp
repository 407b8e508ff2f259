// The routines that allocate, copy and associate device memory.
#include <omp.h>

#include <climits>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "abi/export.h"
#include "abi/tasks.h"
#include "entry/tgt/call.h"
#include "events/data_events.h"
#include "offload/activity.h"
#include "offload/devices.h"
#include "offload/pinned_memory.h"
#include "offload/transfers.h"
#include "team/current.h"

namespace gantry::entry {
namespace {

using backend::MemoryKind;
using offload::Mapping;
using offload::Selection;

constexpr int kSuccess = 0;
constexpr int kFailure = -1;

/// Which routine the program called, and from where.
struct Routine {
  const char* name;
  events::Caller caller;

  Selection select(int device) const {
    team::current();
    return offload::select_device_for_routine(device, name, caller.code);
  }
};

#define GANTRY_ROUTINE (Routine{__func__, GANTRY_CALLER})

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

/// The depend objects of an asynchronous routine.
using DependObjects = std::optional<std::span<const omp_depend_t>>;

DependObjects deferred_after(int count, const omp_depend_t* objects) {
  return std::span(objects, objects != nullptr && count > 0 ? count : 0);
}

/// Calls `work` now, or from a target task that has the dependences of `objects`.
template <class Work>
void run(const Routine& routine, DependObjects objects, Work work) {
  if (!objects) return work();

  std::vector<abi::Dependence> dependences;
  for (const omp_depend_t object : *objects) {
    // A record before the first holds their number in place of an address.
    const auto* first = static_cast<const abi::Dependence*>(object);
    dependences.insert(dependences.end(), first, first + first[-1].address);
  }
  defer(std::move(work), dependences, routine.caller);
}

int copy(const Routine& routine, DependObjects objects, int to_device, int from_device,
         std::vector<backend::Copy> copies) {
  const Selection to = routine.select(to_device);
  const Selection from = routine.select(from_device);
  if (!to.is_valid || !from.is_valid) return kFailure;
  run(routine, objects, [to, from, caller = routine.caller, copies = std::move(copies)]() mutable {
    offload::transfer(to.device, from.device, std::move(copies), caller);
  });
  return kSuccess;
}

/// One end of a copy.
struct End {
  const void* array;
  const size_t* offsets;
  const size_t* dimensions;  ///< Null for a plain copy, whose one offset is in bytes.
  int device;
};

int copy_bytes(const Routine& routine, DependObjects objects, End to, End from, size_t bytes) {
  std::vector<backend::Copy> copies;
  if (bytes > 0) {
    if (to.array == nullptr || from.array == nullptr) return kFailure;
    copies.push_back({.destination = address_of(to.array) + *to.offsets,
                      .source = address_of(from.array) + *from.offsets,
                      .bytes = bytes,
                      .direction = {}});
  }
  return copy(routine, objects, to.device, from.device, std::move(copies));
}

int copy_block(const Routine& routine, DependObjects objects, End to, End from,
               size_t element_bytes, int rank, const size_t* extents) {
  if (to.array == nullptr && from.array == nullptr) return INT_MAX;  // Asks for the greatest rank.
  const auto is_complete = [](const End& end) {
    return end.array != nullptr && end.offsets != nullptr && end.dimensions != nullptr;
  };
  if (rank < 1 || extents == nullptr || !is_complete(to) || !is_complete(from)) return kFailure;
  const auto volume = [&](const End& end) {
    return offload::Volume{.address = address_of(end.array),
                           .offsets = std::span(end.offsets, rank),
                           .dimensions = std::span(end.dimensions, rank)};
  };
  auto copies =
      offload::copies_of_block(volume(to), volume(from), std::span(extents, rank), element_bytes);
  return copies ? copy(routine, objects, to.device, from.device, std::move(*copies)) : kFailure;
}

void* fill(const Routine& routine, DependObjects objects, void* address, int value, size_t bytes,
           int device) {
  const Selection selection = routine.select(device);
  if (!selection.is_valid || address == nullptr) return nullptr;
  run(routine, objects, [=, caller = routine.caller] {
    offload::fill(selection.device, address_of(address), static_cast<uint8_t>(value), bytes,
                  caller);
  });
  return address;
}

void* allocate(const Routine& routine, size_t bytes, int device, MemoryKind kind) {
  const Selection selection = routine.select(device);
  if (!selection.is_valid || bytes == 0) return nullptr;
  if (selection.device == nullptr) return std::malloc(bytes);
  return selection.device->allocations.allocate(bytes, kind, routine.caller);
}

void release(const Routine& routine, void* address, int device) {
  if (address == nullptr) return;
  const Selection selection = routine.select(device);
  if (!selection.is_valid) return;
  if (selection.device == nullptr) return std::free(address);
  selection.device->allocations.free(address, routine.caller);
}

/// Where a device finds what is at a host address; null if it does not.
void* translate(const Selection& selection, const void* host) {
  if (!selection.is_valid || host == nullptr) return nullptr;
  if (selection.device == nullptr) return const_cast<void*>(host);
  offload::DataEnvironment& data = selection.device->data;
  const auto found = data.table.find({.begin = address_of(host), .end = address_of(host) + 1});
  if (found) events::data::raise(events::data::Exposure{found->device});
  if (found) return reinterpret_cast<void*>(found->device);
  return data.shares_host_memory ? const_cast<void*>(host) : nullptr;
}

/// Says that a routine has associated `host` with `on_device`, or has undone that.
void report_association(const Routine& routine, events::Operation::Kind kind, offload::Range host,
                        uintptr_t on_device, int device) {
  offload::perform_routine({.kind = kind,
                            .device = device,
                            .from = {.address = reinterpret_cast<void*>(host.begin)},
                            .to = {.address = reinterpret_cast<void*>(on_device), .device = device},
                            .bytes = host.size()},
                           routine.caller, [](events::Operation& /*done*/) {});
}

}  // namespace

GANTRY_API void* omp_target_alloc(size_t bytes, int device) {
  return allocate(GANTRY_ROUTINE, bytes, device, MemoryKind::kDevice);
}

GANTRY_API void omp_target_free(void* address, int device) {
  release(GANTRY_ROUTINE, address, device);
}

// NOLINTBEGIN(bugprone-macro-parentheses): it takes "void*" for a product.
#define GANTRY_LLVM_MEMORY_KIND(name, kind)                                 \
  GANTRY_API void* llvm_omp_target_alloc_##name(size_t bytes, int device) { \
    return allocate(GANTRY_ROUTINE, bytes, device, kind);                   \
  }                                                                         \
  GANTRY_API void llvm_omp_target_free_##name(void* address, int device) {  \
    release(GANTRY_ROUTINE, address, device);                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_LLVM_MEMORY_KIND(device, MemoryKind::kDevice)
GANTRY_LLVM_MEMORY_KIND(host, MemoryKind::kHost)
GANTRY_LLVM_MEMORY_KIND(shared, MemoryKind::kShared)

GANTRY_API void* llvm_omp_target_lock_mem(void* host, size_t bytes, int device) {
  const Selection selection = GANTRY_ROUTINE.select(device);
  if (!selection.is_valid || host == nullptr) return nullptr;
  offload::pinned_memory::add(host, bytes);
  if (selection.device == nullptr) return host;
  void* on_device = offload::pinned_memory::address_for(selection.device->family, host, bytes);
  if (on_device == nullptr) offload::pinned_memory::remove(host);
  return on_device;
}

GANTRY_API void llvm_omp_target_unlock_mem(void* host, int /*device*/) {
  offload::pinned_memory::remove(host);
}

GANTRY_API int omp_target_is_present(const void* host, int device) {
  return translate(GANTRY_ROUTINE.select(device), host) != nullptr ? 1 : 0;
}

GANTRY_API void* omp_get_mapped_ptr(const void* host, int device) {
  return translate(GANTRY_ROUTINE.select(device), host);
}

// For the repair of Fortran's use_device_addr. A descriptor begins with its elements' address.
GANTRY_API void __gantry_use_device_address(void** descriptor, int device, int condition) {
  void* on_device =
      condition != 0 ? translate(GANTRY_ROUTINE.select(device), *descriptor) : nullptr;
  if (on_device != nullptr) *descriptor = on_device;
}

GANTRY_API int omp_target_is_accessible(const void* host, size_t bytes, int device) {
  const Selection selection = GANTRY_ROUTINE.select(device);
  if (!selection.is_valid || host == nullptr) return 0;
  if (selection.device == nullptr) return 1;
  if (!selection.device->hardware.reaches_host_memory()) return 0;
  selection.device->hardware.share_host_range(address_of(host), bytes);
  events::data::raise(events::data::Accessible{address_of(host), bytes});
  return 1;
}

GANTRY_API int omp_target_associate_ptr(const void* host, const void* device_address, size_t bytes,
                                        size_t offset, int device) {
  const Selection selection = GANTRY_ROUTINE.select(device);
  const offload::Range range{.begin = address_of(host), .end = address_of(host) + bytes};
  if (selection.device == nullptr || host == nullptr || device_address == nullptr ||
      range.end <= range.begin) {
    return kFailure;
  }
  const uintptr_t copy = address_of(device_address) + offset;
  if (!selection.device->data.table.add_permanent(range, copy, Mapping::Kind::kAssociated)) {
    return kFailure;
  }
  report_association(GANTRY_ROUTINE, events::Operation::Kind::kAssociate, range, copy, device);
  return kSuccess;
}

GANTRY_API int omp_target_disassociate_ptr(const void* host, int device) {
  const Selection selection = GANTRY_ROUTINE.select(device);
  if (selection.device == nullptr) return kFailure;
  offload::MappingTable& table = selection.device->data.table;
  const auto found = table.find({.begin = address_of(host), .end = address_of(host) + 1});
  if (!found || !table.remove_permanent(address_of(host), Mapping::Kind::kAssociated)) {
    return kFailure;
  }
  report_association(GANTRY_ROUTINE, events::Operation::Kind::kDisassociate, found->host,
                     found->device, device);
  return kSuccess;
}

GANTRY_API int omp_target_memcpy(void* to, const void* from, size_t bytes, size_t to_offset,
                                 size_t from_offset, int to_device, int from_device) {
  return copy_bytes(GANTRY_ROUTINE, std::nullopt, {to, &to_offset, nullptr, to_device},
                    {from, &from_offset, nullptr, from_device}, bytes);
}

GANTRY_API int omp_target_memcpy_async(void* to, const void* from, size_t bytes, size_t to_offset,
                                       size_t from_offset, int to_device, int from_device,
                                       int count, omp_depend_t* objects) {
  return copy_bytes(GANTRY_ROUTINE, deferred_after(count, objects),
                    {to, &to_offset, nullptr, to_device},
                    {from, &from_offset, nullptr, from_device}, bytes);
}

GANTRY_API int omp_target_memcpy_rect(void* to, const void* from, size_t element_bytes, int rank,
                                      const size_t* extents, const size_t* to_offsets,
                                      const size_t* from_offsets, const size_t* to_dimensions,
                                      const size_t* from_dimensions, int to_device,
                                      int from_device) {
  return copy_block(GANTRY_ROUTINE, std::nullopt, {to, to_offsets, to_dimensions, to_device},
                    {from, from_offsets, from_dimensions, from_device}, element_bytes, rank,
                    extents);
}

GANTRY_API int omp_target_memcpy_rect_async(void* to, const void* from, size_t element_bytes,
                                            int rank, const size_t* extents,
                                            const size_t* to_offsets, const size_t* from_offsets,
                                            const size_t* to_dimensions,
                                            const size_t* from_dimensions, int to_device,
                                            int from_device, int count, omp_depend_t* objects) {
  return copy_block(
      GANTRY_ROUTINE, deferred_after(count, objects), {to, to_offsets, to_dimensions, to_device},
      {from, from_offsets, from_dimensions, from_device}, element_bytes, rank, extents);
}

GANTRY_API void* omp_target_memset(void* address, int value, size_t bytes, int device) {
  return fill(GANTRY_ROUTINE, std::nullopt, address, value, bytes, device);
}

GANTRY_API void* omp_target_memset_async(void* address, int value, size_t bytes, int device,
                                         int count, omp_depend_t* objects) {
  return fill(GANTRY_ROUTINE, deferred_after(count, objects), address, value, bytes, device);
}

}  // namespace gantry::entry
