// The lock routines. Hints are accepted and make no difference.
#include <omp.h>

#include <new>

#include "abi/export.h"
#include "base/diagnostics.h"
#include "base/lock.h"
#include "entry/mutex_events.h"
#include "sync/nest_lock.h"
#include "task/scheduler.h"
#include "team/current.h"

namespace gantry::entry {
namespace {

base::Lock& inside(omp_lock_t* lock) { return *reinterpret_cast<base::Lock*>(lock); }
sync::NestLock& inside(omp_nest_lock_t* lock) { return *reinterpret_cast<sync::NestLock*>(lock); }

sync::NestLock::Owner this_task() {
  team::current();
  return task::lock_tag();
}

template <class Lock>
void make(void* lock, Mutex kind, omp_sync_hint_t hint, events::Caller caller) {
  team::current();  // This may be the program's first call, which starts any tool.
  new (lock) Lock;
  events::raise(events::MutexChange{
      .step = MutexStep::kMade, .kind = kind, .hint = hint, .mutex = lock, .caller = caller});
}

[[gnu::always_inline]] inline void raise(MutexStep step, Mutex kind, const void* lock,
                                         events::Caller caller) {
  events::raise(events::MutexChange{.step = step, .kind = kind, .mutex = lock, .caller = caller});
}

}  // namespace

GANTRY_API void omp_init_lock(omp_lock_t* lock) {
  make<base::Lock>(lock, Mutex::kLock, omp_sync_hint_none, GANTRY_CALLER);
}

GANTRY_API void omp_init_lock_with_hint(omp_lock_t* lock, omp_sync_hint_t hint) {
  make<base::Lock>(lock, Mutex::kLock, hint, GANTRY_CALLER);
}

// A lock owns nothing outside its own bytes.
GANTRY_API void omp_destroy_lock(omp_lock_t* lock) {
  raise(MutexStep::kDestroyed, Mutex::kLock, lock, GANTRY_CALLER);
}

GANTRY_API void omp_set_lock(omp_lock_t* lock) {
  take_lock({.kind = Mutex::kLock, .mutex = lock, .caller = GANTRY_CALLER}, inside(lock));
}

GANTRY_API void omp_unset_lock(omp_lock_t* lock) {
  release_lock(
      {.step = MutexStep::kReleased, .kind = Mutex::kLock, .mutex = lock, .caller = GANTRY_CALLER},
      inside(lock));
}

GANTRY_API int omp_test_lock(omp_lock_t* lock) {
  return static_cast<int>(
      take_mutex({.kind = Mutex::kTestLock, .mutex = lock, .caller = GANTRY_CALLER},
                 [lock] { return inside(lock).try_lock(task::thread_tag) ? 1U : 0U; }));
}

GANTRY_API void omp_init_nest_lock(omp_nest_lock_t* lock) {
  make<sync::NestLock>(lock, Mutex::kNestLock, omp_sync_hint_none, GANTRY_CALLER);
}

GANTRY_API void omp_init_nest_lock_with_hint(omp_nest_lock_t* lock, omp_sync_hint_t hint) {
  make<sync::NestLock>(lock, Mutex::kNestLock, hint, GANTRY_CALLER);
}

GANTRY_API void omp_destroy_nest_lock(omp_nest_lock_t* lock) {
  raise(MutexStep::kDestroyed, Mutex::kNestLock, lock, GANTRY_CALLER);
}

GANTRY_API void omp_set_nest_lock(omp_nest_lock_t* lock) {
  take_mutex({.kind = Mutex::kNestLock, .mutex = lock, .caller = GANTRY_CALLER},
             [lock] { return inside(lock).lock(this_task()); });
}

GANTRY_API void omp_unset_nest_lock(omp_nest_lock_t* lock) {
  if (inside(lock).is_free()) base::fail("omp_unset_nest_lock: the lock is not set");
  const MutexStep step = inside(lock).unlock() == 0 ? MutexStep::kReleased : MutexStep::kStillHeld;
  raise(step, Mutex::kNestLock, lock, GANTRY_CALLER);
}

GANTRY_API int omp_test_nest_lock(omp_nest_lock_t* lock) {
  return static_cast<int>(
      take_mutex({.kind = Mutex::kTestNestLock, .mutex = lock, .caller = GANTRY_CALLER},
                 [lock] { return inside(lock).try_lock(this_task()); }));
}

}  // namespace gantry::entry
