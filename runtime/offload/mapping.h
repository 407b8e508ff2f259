// One range of host memory that has a copy on a device.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "abi/location.h"
#include "backends/queue.h"
#include "base/slab.h"
#include "offload/memory_pool.h"

namespace gantry::offload {

/// Host addresses from `begin` up to, but not including, `end`.
struct Range {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  size_t size() const { return end - begin; }
  bool contains(uintptr_t address) const { return begin <= address && address < end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  Range shifted(size_t bytes) const { return {.begin = begin + bytes, .end = end + bytes}; }
  bool operator==(const Range&) const = default;
};

/// The end of the copies that fill or drain a plan's mappings, once they are submitted.
struct Transit {
  std::atomic<bool> is_submitted = false;
  backend::SyncPoint end;
  const void* owner = nullptr;  ///< The thread that met the construct, as in Task::creator.
};

/// The device pointers inside a mapping, which copies must leave alone in both directions. A bit
/// for each byte makes attaching cost the same in any order, and allows for packed structs.
class AttachedPointers {
 public:
  bool empty() const { return bits_ == nullptr; }
  /// Returns false if there is no memory for the bits.
  [[nodiscard]] bool add(size_t offset, size_t mapping_bytes);

  /// The offset of the first one from `from` on that is before `limit`; otherwise `limit`.
  size_t next(size_t from, size_t limit) const;

 private:
  struct Free {
    void operator()(uint64_t* bits) const { std::free(bits); }
  };

  /// From calloc, so that the pages for the pointerless parts of a large array are never touched.
  std::unique_ptr<uint64_t[], Free> bits_;
};

/// Guarded by its table's lock. Holders of the shared lock change only the atomic counts.
struct Mapping {
  enum class Kind : uint8_t {
    kCounted,
    kDeclared,    ///< A declare target variable or function.
    kAssociated,  ///< By omp_target_associate_ptr.
    kPrivate,     ///< A kernel's firstprivate copy, which is in no table.
  };

  Range host;
  backend::DeviceAddress device = 0;  ///< Zero until its plan has allocated it.
  const Transit* transit = nullptr;   ///< Set while it is being filled or drained.
  /// Wide enough for a program that enters it in every step and never exits.
  std::atomic<uint64_t> references = 0;
  std::atomic<uint64_t> lasting = 0;  ///< Those of them from data constructs; see Plan.
  uint32_t holds = 0;  ///< References under ompx_hold, which `delete` does not clear.
  uint32_t pins = 0;   ///< Plans that still use it. It is freed when it is out and has none.
  Kind kind = Kind::kCounted;
  Cohort cohort = Cohort::kSingly;
  bool is_in_table = false;
  uint8_t marks = 0;  ///< What the plan `last_plan` has done to it.
  uint64_t last_plan = 0;
  uintptr_t base = 0;  ///< Of the array or struct that it is part of.

  Block block;
  AttachedPointers attached;
  const abi::Location* where = nullptr;
  const char* name = nullptr;  ///< A map name, or the symbol of something declared.

  static Mapping* make(Cohort cohort) {
    return new (base::slab::allocate(bytes_for(cohort))) Mapping{.cohort = cohort};
  }

  static void destroy(Mapping* mapping) {
    const size_t bytes = bytes_for(mapping->cohort);
    std::destroy_at(mapping);
    base::slab::release(mapping, bytes);
  }

  /// Each size has its own free list.
  static size_t bytes_for(Cohort cohort) {
    return sizeof(Mapping) + (cohort == Cohort::kInBulk ? base::kCacheLine : 0);
  }

  bool is_counted() const { return kind == Kind::kCounted; }
  bool is_unreferenced() const { return is_counted() && references == 0 && holds == 0; }

  /// Under the exclusive lock, which orders the store.
  void set_references(uint64_t count) { references.store(count, std::memory_order_relaxed); }

  /// Also for addresses outside it, such as the base of a section.
  backend::DeviceAddress translate(uintptr_t address) const {
    return device + (address - host.begin);
  }
};

}  // namespace gantry::offload
