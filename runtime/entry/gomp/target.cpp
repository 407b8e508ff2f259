// Target constructs. Gantry cannot run GCC's device code, so regions run on the host, on the host's
// data, and a data construct only keeps its place among the tasks.
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstddef>
#include <cstring>
#include <new>
#include <span>

#include "abi/export.h"
#include "abi/gcc.h"
#include "base/diagnostics.h"
#include "base/settings.h"
#include "entry/gomp/clauses.h"
#include "entry/gomp/tasks.h"
#include "task/scheduler.h"
#include "team/current.h"
#include "team/league.h"

namespace gantry::entry::gomp {
namespace {

namespace gcc = abi::gcc;

constinit std::atomic<bool> has_unannounced_device_code = false;

/// Ends the program if the construct may not fall back to the host.
void check_fallback(int device) {
  if (device == gcc::kHost || (device >= 0 && device == omp_get_initial_device())) return;
  const base::OffloadPolicy policy = base::settings().offload;
  if (device == gcc::kNoDeviceClause && team::icvs().default_device == omp_initial_device) return;
  if (device == gcc::kInvalidDevice) base::fail("a target construct names omp_invalid_device");
  if (policy == base::OffloadPolicy::kMandatory) {
    base::fail(
        "OMP_TARGET_OFFLOAD=mandatory, but a target construct that GCC compiled can only run on "
        "the host; rebuild it with gantry-cc or gantry-fc");
  }
  if (policy == base::OffloadPolicy::kDefault && has_unannounced_device_code.load() &&
      has_unannounced_device_code.exchange(false)) {
    base::warn(
        "this program has device code from GCC, which Gantry cannot run, so its target regions run "
        "on the host; rebuild it with gantry-cc or gantry-fc");
  }
}

Timing timing_of(uint32_t flags) {
  return (flags & gcc::kTargetNowait) != 0 ? Timing::kNowait : Timing::kBlocking;
}

/// The variables of a target construct.
struct Items {
  std::span<void*> addresses;
  const size_t* sizes;
  const gcc::MapKind* kinds;

  bool needs_copy(size_t i) const { return kinds[i].is_firstprivate() && addresses[i] != nullptr; }

  size_t room_for_copies() const {
    size_t room = 0;
    for (size_t i = 0; i < addresses.size(); ++i) {
      if (needs_copy(i)) room += sizes[i] + kinds[i].alignment();
    }
    return room;
  }

  /// Copies the firstprivate items to `room`, and points their addresses there.
  void privatise(std::byte* room) const {
    for (size_t i = 0; i < addresses.size(); ++i) {
      if (!needs_copy(i)) continue;
      room = __builtin_align_up(room, kinds[i].alignment());
      addresses[i] = std::memcpy(room, addresses[i], sizes[i]);
      room += sizes[i];
      if (i + 1 == addresses.size() || !kinds[i + 1].is_attachment()) continue;
      // The elements of a Fortran array. The next item is where the address of its descriptor is,
      // and its size is the offset of the descriptor's pointer.
      std::byte* descriptor = *static_cast<std::byte**>(addresses[i + 1]);
      std::memcpy(descriptor + sizes[i + 1], &addresses[i], sizeof(void*));
    }
  }
};

/// The variables of a target task. The items' addresses follow, and then the private copies.
struct Region {
  gcc::Function function;
  intptr_t thread_limit;

  void** addresses() { return reinterpret_cast<void**>(this + 1); }
};

void run_on_host(gcc::Function function, void** addresses, int thread_limit) {
  team::run_as_initial_thread({.device = team::kHostDevice,
                               .thread_limit = thread_limit,
                               .code = reinterpret_cast<const void*>(function)},
                              [&] { function(addresses); });
}

int32_t run_target_task(int32_t /*thread*/, abi::TaskBody* body) {
  Region& region = *static_cast<Region*>(body->shareds);
  run_on_host(region.function, region.addresses(), static_cast<int>(region.thread_limit));
  return 0;
}

void limit_threads(uint32_t clause) {
  const int limit = clause > 0 ? static_cast<int>(std::min<uint32_t>(clause, INT_MAX))
                               : omp_get_teams_thread_limit();
  if (limit > 0) team::icvs().thread_limit = limit;
}

}  // namespace

GANTRY_API void GOMP_target_ext(int device, gcc::Function function, size_t count, void** addresses,
                                const size_t* sizes, const gcc::MapKind* kinds, uint32_t flags,
                                const uintptr_t* list, const intptr_t* arguments) {
  team::current();
  check_fallback(device);
  const Items items{{addresses, count}, sizes, kinds};
  const size_t bytes = sizeof(Region) + items.addresses.size_bytes() + items.room_for_copies();
  task::Task& task = task::create(abi::kTiedTask, sizeof(abi::TaskBody), bytes, run_target_task);
  task.was_made_as_target = true;
  auto* region = new (task.body()->shareds) Region{function, gcc::thread_limit_in(arguments)};
  items.privatise(reinterpret_cast<std::byte*>(region->addresses() + count));
  std::ranges::copy(items.addresses, region->addresses());

  if (timing_of(flags) == Timing::kBlocking) {
    order_by(list, Timing::kBlocking, GANTRY_CALLER);
    return task::run_undeferred(task, GANTRY_CALLER);
  }
  Dependences dependences;
  decode_dependences(list, dependences);
  task::start(task, dependences, GANTRY_CALLER);
}

GANTRY_API void GOMP_target_update_ext(int device, size_t /*count*/, void** /*addresses*/,
                                       const size_t* /*sizes*/, const gcc::MapKind* /*kinds*/,
                                       uint32_t flags, const uintptr_t* list) {
  check_fallback(device);
  order_by(list, timing_of(flags), GANTRY_CALLER);
}

GANTRY_ALIAS(GOMP_target_enter_exit_data, GOMP_target_update_ext);

GANTRY_API void GOMP_target_data_ext(int device, size_t /*count*/, void** /*addresses*/,
                                     const size_t* /*sizes*/, const gcc::MapKind* /*kinds*/) {
  check_fallback(device);
}

GANTRY_API void GOMP_target_end_data() {}

// A teams construct in a target region is a loop that goes on while this returns true. So its teams
// run one after the other, each with all the threads, and one is the best number.
GANTRY_API bool GOMP_teams4(uint32_t least, uint32_t /*most*/, uint32_t thread_limit,
                            abi::gcc::Bool is_first) {
  team::ContentionGroup& group = *team::current().team().region().group;
  if (is_first) {
    limit_threads(thread_limit);
    group.team_count = least > 0 ? static_cast<int>(least) : std::max(omp_get_max_teams(), 1);
    group.team_number = 0;
    return true;
  }
  return ++group.team_number < group.team_count;
}

// Before GCC 12, a target region has one team.
GANTRY_API void GOMP_teams(uint32_t /*teams*/, uint32_t thread_limit) {
  limit_threads(thread_limit);
}

// Before GCC 6 there is no firstprivate, nowait or depend.
GANTRY_API void GOMP_target(int device, gcc::Function function, const void* /*table*/,
                            size_t /*count*/, void** addresses, const size_t* /*sizes*/,
                            const uint8_t* /*kinds*/) {
  check_fallback(device);
  run_on_host(function, addresses, 0);
}

GANTRY_ALIAS(GOMP_target_data, GOMP_target_data_ext);
GANTRY_ALIAS(GOMP_target_update, GOMP_target_data_ext);

GANTRY_API void* GOMP_target_map_indirect_ptr(void* function) { return function; }

// The host has no foreign runtime, so every object is omp_interop_none.
GANTRY_API void GOMP_interop(int /*device*/, int init_count, omp_interop_t** to_init,
                             const int* /*types*/, const char** /*preferences*/, int /*use_count*/,
                             omp_interop_t* /*to_use*/, int destroy_count,
                             omp_interop_t** to_destroy, uint32_t flags, const uintptr_t* list) {
  order_by(list, timing_of(flags), GANTRY_CALLER);
  for (omp_interop_t* object : std::span(to_init, init_count)) *object = nullptr;
  for (omp_interop_t* object : std::span(to_destroy, destroy_count)) *object = nullptr;
}

// Their parameters describe an image, of which only the existence matters.
GANTRY_API void GOMP_offload_register_ver() { has_unannounced_device_code.store(true); }
GANTRY_API void GOMP_offload_unregister_ver() {}
GANTRY_ALIAS(GOMP_offload_register, GOMP_offload_register_ver);
GANTRY_ALIAS(GOMP_offload_unregister, GOMP_offload_unregister_ver);

}  // namespace gantry::entry::gomp
