// Checks allocator traits and parses OMP_ALLOCATOR.
#include "base/allocator_traits.h"

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <initializer_list>

#include "base/scanner.h"

namespace gantry::base {
namespace {

using enum TraitKey;
using enum TraitValue;

constexpr auto kAllocators = std::to_array<Keyword<uintptr_t>>({
    {"omp_default_mem_alloc", kDefaultAllocator},
    {"omp_large_cap_mem_alloc", kLargeCapacityAllocator},
    {"omp_const_mem_alloc", kConstantAllocator},
    {"omp_high_bw_mem_alloc", kHighBandwidthAllocator},
    {"omp_low_lat_mem_alloc", kLowLatencyAllocator},
    {"omp_cgroup_mem_alloc", kContentionGroupAllocator},
    {"omp_pteam_mem_alloc", kTeamAllocator},
    {"omp_thread_mem_alloc", kThreadAllocator},
});

constexpr auto kSpaces = std::to_array<Keyword<uintptr_t>>({
    {"omp_default_mem_space", kDefaultSpace},
    {"omp_large_cap_mem_space", kLargeCapacitySpace},
    {"omp_const_mem_space", kConstantSpace},
    {"omp_high_bw_mem_space", kHighBandwidthSpace},
    {"omp_low_lat_mem_space", kLowLatencySpace},
});

constexpr auto kKeys = std::to_array<Keyword<TraitKey>>({
    {"sync_hint", kSyncHint},
    {"alignment", kAlignment},
    {"access", kAccess},
    {"pool_size", kPoolSize},
    {"fallback", kFallback},
    {"fb_data", kFallbackData},
    {"pinned", kPinned},
    {"partition", kPartition},
    {"pin_device", kPinDevice},
    {"preferred_device", kPreferredDevice},
    {"device_access", kDeviceAccess},
    {"target_access", kTargetAccess},
    {"atomic_scope", kAtomicScope},
    {"part_size", kPartSize},
});

constexpr auto kValues = std::to_array<Keyword<TraitValue>>({
    {"false", kFalse},
    {"true", kTrue},
    {"contended", kContended},
    {"uncontended", kUncontended},
    {"serialized", kSerialized},
    {"sequential", kSerialized},
    {"private", kPrivate},
    {"device", kDevice},
    {"thread", kThread},
    {"pteam", kTeam},
    {"cgroup", kContentionGroup},
    {"default_mem_fb", kDefaultMemoryFallback},
    {"null_fb", kNullFallback},
    {"abort_fb", kAbortFallback},
    {"allocator_fb", kAllocatorFallback},
    {"environment", kEnvironment},
    {"nearest", kNearest},
    {"blocked", kBlocked},
    {"interleaved", kInterleaved},
    {"all", kAll},
    {"single", kSingle},
    {"multiple", kMultiple},
    {"memspace", kMemorySpace},
});

bool is_one_of(uintptr_t value, std::initializer_list<TraitValue> allowed) {
  return std::ranges::any_of(allowed,
                             [&](TraitValue v) { return static_cast<uintptr_t>(v) == value; });
}

bool takes(TraitKey key, uintptr_t value) {
  switch (key) {
    case kSyncHint:
      return is_one_of(value, {kContended, kUncontended, kSerialized, kPrivate});
    case kAlignment:
      return std::has_single_bit(value);
    case kAccess:
      return is_one_of(value, {kAll, kMemorySpace, kDevice, kContentionGroup, kTeam, kThread});
    case kPoolSize:
    case kPartSize:
      return value > 0;
    case kFallback:
      return is_one_of(value,
                       {kDefaultMemoryFallback, kNullFallback, kAbortFallback, kAllocatorFallback});
    case kFallbackData:
      return is_predefined_allocator(value) || is_address_handle(value);
    case kPinned:
      return is_one_of(value, {kFalse, kTrue});
    case kPartition:
      return is_one_of(value, {kEnvironment, kNearest, kBlocked, kInterleaved});
    case kPinDevice:
    case kPreferredDevice:
      return value <= INT_MAX;
    case kDeviceAccess:  // In Clang's header but not in the specification.
      return is_one_of(value, {kAll, kMemorySpace, kDevice, kSingle, kMultiple});
    case kTargetAccess:
      return is_one_of(value, {kSingle, kMultiple});
    case kAtomicScope:
      return is_one_of(value, {kAll, kDevice});
  }
  return false;
}

/// Gives `field` the value, or `standard` for omp_atv_default.
template <typename T>
void assign(T& field, uintptr_t value, T standard) {
  field = value == kDefaultTraitValue ? standard : static_cast<T>(value);
}

std::optional<uintptr_t> parse_value(Scanner& scanner, TraitKey key) {
  if (scanner.take("default")) return kDefaultTraitValue;
  if (key == kFallbackData) return scanner.keyword(kAllocators);
  if (key == kAlignment || key == kPoolSize || key == kPartSize || key == kPinDevice ||
      key == kPreferredDevice) {
    return scanner.integer<int64_t>(0, INT64_MAX);
  }
  const std::optional<TraitValue> value = scanner.keyword(kValues);
  if (!value) return std::nullopt;
  return static_cast<uintptr_t>(*value);
}

bool parse_trait(Scanner& scanner, AllocatorTraits& traits) {
  const std::optional<TraitKey> key = scanner.keyword(kKeys);
  if (!key || !scanner.take('=')) return false;
  const std::optional<uintptr_t> value = parse_value(scanner, *key);
  return value && set_trait(traits, static_cast<int>(*key), *value);
}

}  // namespace

bool set_trait(AllocatorTraits& traits, int key, uintptr_t value) {
  if (key < static_cast<int>(kSyncHint) || key > static_cast<int>(kPartSize)) return false;
  const auto trait = static_cast<TraitKey>(key);
  if (value != kDefaultTraitValue && !takes(trait, value)) return false;
  constexpr AllocatorTraits kStandard;
  switch (trait) {
    case kAlignment:
      assign(traits.alignment, value, kStandard.alignment);
      break;
    case kAccess:
      assign(traits.access, value, kStandard.access);
      break;
    case kPoolSize:
      assign(traits.pool_size, value, kStandard.pool_size);
      break;
    case kFallback:
      traits.fallback.reset();
      if (value != kDefaultTraitValue) traits.fallback = static_cast<TraitValue>(value);
      break;
    case kFallbackData:
      assign(traits.fallback_allocator, value, kStandard.fallback_allocator);
      break;
    case kPinned:
      assign(traits.pinned, value, kStandard.pinned);
      break;
    case kPartition:
      assign(traits.partition, value, kStandard.partition);
      break;
    case kPartSize:
      assign(traits.part_size, value, kStandard.part_size);
      break;
    default:
      break;
  }
  return true;
}

bool are_consistent(const AllocatorTraits& traits) {
  return traits.fallback != kAllocatorFallback || traits.fallback_allocator != kNullAllocator;
}

std::optional<AllocatorRequest> parse_allocator(std::string_view text) {
  Scanner scanner(text);
  AllocatorRequest request;
  request.predefined = scanner.keyword(kAllocators).value_or(kNullAllocator);
  if (request.predefined == kNullAllocator) {
    request.space = scanner.keyword(kSpaces).value_or(kNullSpace);
    if (request.space == kNullSpace) return std::nullopt;
    for (bool more = scanner.take(':'); more; more = scanner.take(',')) {
      if (!parse_trait(scanner, request.traits)) return std::nullopt;
    }
  }
  if (!scanner.at_end() || !are_consistent(request.traits)) return std::nullopt;
  return request;
}

}  // namespace gantry::base
