// The events that locks, critical sections and ordered regions have in common.
#pragma once

#include <cstdint>

#include "base/lock.h"
#include "events/listener.h"
#include "task/arena.h"

namespace gantry::entry {

using Mutex = events::MutexWait::Kind;
using MutexStep = events::MutexChange::Step;

namespace detail {
template <class Take>
[[gnu::cold, gnu::noinline]] uint32_t take_for_tool(events::MutexWait wait, Take take) {
  events::raise(events::Moment::kBegin, wait);
  wait.depth = take();
  events::raise(events::Moment::kEnd, wait);
  return wait.depth;
}
}  // namespace detail

/// Calls `take`, which returns how often the task then holds the mutex.
template <class Take>
[[gnu::always_inline]] inline uint32_t take_mutex(const events::MutexWait& wait, Take take) {
  return events::are_heard() ? detail::take_for_tool(wait, take) : take();
}

/// The same for a plain lock.
[[gnu::always_inline]] inline void take_lock(const events::MutexWait& wait, base::Lock& lock) {
  const base::Lock::Tag kind = wait.kind == Mutex::kCritical ? task::kCriticalTag : 0;
  events::during(wait, [&lock, kind] { lock.lock(task::thread_tag | kind); });
}

[[gnu::cold, gnu::noinline]] inline void release_aloud(const events::MutexChange& release,
                                                       base::Lock& lock) {
  lock.unlock();
  events::raise(release);
}

/// Unlocks and then raises `release`. Without a listener it needs no stack frame.
[[gnu::always_inline]] inline void release_lock(const events::MutexChange& release,
                                                base::Lock& lock) {
  events::are_heard() ? release_aloud(events::MutexChange(release), lock) : lock.unlock();
}

}  // namespace gantry::entry
