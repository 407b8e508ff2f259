// Locks and critical sections. They exclude every thread on the device.
#include "abi/ident.h"
#include "atomic.h"
#include "host.h"
#include "team.h"

namespace gantry::device {
namespace {

using abi::Location;
using atomic::kBlock;
using atomic::kDevice;

/// Fits omp_lock_t and a critical section's name. It is free when zero.
struct Lock {
  uint32_t holder;
  uint32_t depth;  ///< Of a nest lock.
};

constexpr uint64_t kPatienceInSeconds = 10;

/// A team's number would not do, since kernels run side by side. Names repeat after two million.
uint32_t team_name() {
  uint32_t name = atomic::load<kBlock>(team::name);
  if (name != 0) return name;
  const uint32_t count = atomic::add<kDevice>(device_counters().team_names, 1);
  const uint32_t drawn = 1U << 31 | count * kMostThreads;
  return atomic::replace<kBlock>(team::name, name, drawn) ? drawn : name;
}

uint32_t own_name() { return team_name() + linear_thread_id(); }

bool try_lock(Lock& lock) {
  uint32_t free = 0;
  if (!atomic::replace<kDevice>(lock.holder, free, own_name())) return false;
  atomic::fence<kDevice>();  // Pairs with unlock().
  return true;
}

void unlock(Lock& lock) {
  atomic::fence<kDevice>();
  // The checker knows a lock from an atomic variable by this store's being volatile.
  atomic::store<kDevice, volatile uint32_t>(lock.holder, 0);
}

void wait_until_free(Lock& lock) {
  const uint32_t holder = atomic::load<kDevice>(lock.holder);
  if (holder == 0) return;
  if (holder == own_name())
    fail("a thread waits for a lock or a critical section that it holds itself");
  const bool may_be_stopped = gpu::kLanesRunInLockstep && (holder ^ own_name()) < gpu::warp_size();
  const uint64_t start = may_be_stopped ? gpu::clock() : 0;
  while (atomic::load<kDevice>(lock.holder) == holder) {
    if (may_be_stopped && gpu::clock() - start > kPatienceInSeconds * host().ticks_per_second) {
      fail(
          "a thread waits for a lock that another lane of its wave holds, and on this GPU a "
          "waiting lane stops the others; do not hold a lock across a barrier while others wait "
          "for it");
    }
    gpu::pause();
  }
}

void lock(Lock& lock) {
  while (!try_lock(lock)) wait_until_free(lock);
}

bool is_held_here(Lock& lock) { return atomic::load<kDevice>(lock.holder) == own_name(); }

}  // namespace

// Clang lets the lanes of a warp through a critical section one at a time, with these two.
GANTRY_API uint64_t __kmpc_warp_active_thread_mask() { return gpu::active_lanes(); }
GANTRY_API void __kmpc_syncwarp(uint64_t lanes) { gpu::sync_warp(lanes); }

GANTRY_API void __kmpc_critical(const Location* /*where*/, int32_t /*thread*/, Lock* name) {
  lock(*name);
}

GANTRY_API void __kmpc_critical_with_hint(const Location* /*where*/, int32_t /*thread*/, Lock* name,
                                          uint32_t /*hint*/) {
  lock(*name);
}

GANTRY_API void __kmpc_end_critical(const Location* /*where*/, int32_t /*thread*/, Lock* name) {
  unlock(*name);
}

GANTRY_API void omp_init_lock(Lock* simple) { *simple = {}; }
GANTRY_API void omp_init_lock_with_hint(Lock* simple, uint32_t /*hint*/) { *simple = {}; }
GANTRY_API void omp_destroy_lock(Lock* /*simple*/) {}
GANTRY_API void omp_set_lock(Lock* simple) { lock(*simple); }
GANTRY_API void omp_unset_lock(Lock* simple) { unlock(*simple); }
GANTRY_API int omp_test_lock(Lock* simple) { return try_lock(*simple) ? 1 : 0; }

GANTRY_API void omp_init_nest_lock(Lock* nest) { *nest = {}; }
GANTRY_API void omp_init_nest_lock_with_hint(Lock* nest, uint32_t /*hint*/) { *nest = {}; }
GANTRY_API void omp_destroy_nest_lock(Lock* /*nest*/) {}

GANTRY_API void omp_set_nest_lock(Lock* nest) {
  if (!is_held_here(*nest)) lock(*nest);
  ++nest->depth;
}

GANTRY_API void omp_unset_nest_lock(Lock* nest) {
  if (--nest->depth == 0) unlock(*nest);
}

GANTRY_API int omp_test_nest_lock(Lock* nest) {
  return is_held_here(*nest) || try_lock(*nest) ? static_cast<int>(++nest->depth) : 0;
}

}  // namespace gantry::device
