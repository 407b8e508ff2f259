// The numbers and names of predefined allocators, memory spaces and allocator traits. They are in
// this layer because OMP_ALLOCATOR spells them out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace gantry::base {

/// Values of omp_allocator_handle_t.
inline constexpr uintptr_t kNullAllocator = 0;
inline constexpr uintptr_t kDefaultAllocator = 1;
inline constexpr uintptr_t kLargeCapacityAllocator = 2;
inline constexpr uintptr_t kConstantAllocator = 3;
inline constexpr uintptr_t kHighBandwidthAllocator = 4;
inline constexpr uintptr_t kLowLatencyAllocator = 5;
inline constexpr uintptr_t kContentionGroupAllocator = 6;
inline constexpr uintptr_t kTeamAllocator = 7;
inline constexpr uintptr_t kThreadAllocator = 8;
inline constexpr uintptr_t kGnuPinnedAllocator = 200;
inline constexpr uintptr_t kGnuManagedAllocator = 201;

/// Values of omp_memspace_handle_t. Older headers give the default space the null space's number.
inline constexpr uintptr_t kNullSpace = 0;
inline constexpr uintptr_t kLargeCapacitySpace = 1;
inline constexpr uintptr_t kConstantSpace = 2;
inline constexpr uintptr_t kHighBandwidthSpace = 3;
inline constexpr uintptr_t kLowLatencySpace = 4;
inline constexpr uintptr_t kDefaultSpace = 99;
inline constexpr uintptr_t kGnuManagedSpace = 200;

/// Whether `handle` is one of LLVM's llvm_omp_target_{host,shared,device}_mem_*, which have the
/// same numbers as allocators and as spaces.
constexpr bool is_llvm_target_handle(uintptr_t handle) { return handle >= 100 && handle <= 102; }

/// Whether the handle of an allocator or a space is an address and not a predefined number.
constexpr bool is_address_handle(uintptr_t handle) { return handle >= 4096; }

/// Whether `handle` is that of a predefined allocator.
constexpr bool is_predefined_allocator(uintptr_t handle) {
  return (handle >= kDefaultAllocator && handle <= kThreadAllocator) ||
         is_llvm_target_handle(handle) || handle == kGnuPinnedAllocator ||
         handle == kGnuManagedAllocator;
}

/// The values are those of omp_alloctrait_key_t.
enum class TraitKey : uint8_t {
  kSyncHint = 1,
  kAlignment,
  kAccess,
  kPoolSize,
  kFallback,
  kFallbackData,
  kPinned,
  kPartition,
  kPinDevice,
  kPreferredDevice,
  kDeviceAccess,
  kTargetAccess,
  kAtomicScope,
  kPartSize,
};

/// The values are those of omp_alloctrait_value_t.
enum class TraitValue : uint8_t {
  kFalse = 0,
  kTrue = 1,
  kContended = 3,
  kUncontended,
  kSerialized,
  kPrivate,
  kDevice,
  kThread,
  kTeam,
  kContentionGroup,
  kDefaultMemoryFallback,
  kNullFallback,
  kAbortFallback,
  kAllocatorFallback,
  kEnvironment,
  kNearest,
  kBlocked,
  kInterleaved,
  kAll,
  kSingle,
  kMultiple,
  kMemorySpace,
};

/// omp_atv_default, which any trait accepts.
inline constexpr uintptr_t kDefaultTraitValue = UINTPTR_MAX;

/// The traits that change what an allocator does. Host memory meets every value of the others.
struct AllocatorTraits {
  size_t alignment = 1;
  size_t pool_size = 0;  ///< 0 for no limit.
  size_t part_size = 0;  ///< 0 for a page.
  uintptr_t fallback_allocator = kNullAllocator;
  std::optional<TraitValue> fallback;  ///< If absent, the memory space decides.
  TraitValue access = TraitValue::kMemorySpace;
  TraitValue partition = TraitValue::kEnvironment;
  bool pinned = false;

  bool operator==(const AllocatorTraits&) const = default;
};

/// Sets one trait. False, with no change, if there is no such key or it does not take the value.
bool set_trait(AllocatorTraits& traits, int key, uintptr_t value);

/// Whether the traits make sense together: allocator_fb needs fb_data.
bool are_consistent(const AllocatorTraits& traits);

/// What OMP_ALLOCATOR asks for.
struct AllocatorRequest {
  uintptr_t predefined = kDefaultAllocator;  ///< If null, one is made from the other two fields.
  uintptr_t space = kDefaultSpace;
  AllocatorTraits traits;

  bool operator==(const AllocatorRequest&) const = default;
};

/// Parses an allocator's name, or a space's name with an optional ":trait=value,...".
std::optional<AllocatorRequest> parse_allocator(std::string_view text);

}  // namespace gantry::base
