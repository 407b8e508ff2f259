// Raising the host's events. With no listener, each costs one predictable branch and builds
// nothing.
#pragma once

#include <cstdint>
#include <new>

#include "events/events.h"

namespace gantry::events {

/// False only in a build that measures what events cost.
inline constexpr bool kAreCompiledIn = GANTRY_EVENTS != 0;

enum class Moment : uint8_t { kBegin, kEnd };

/// Receives each event on the thread where it happens.
class Listener {
 public:
  virtual void on(Moment, const Thread&) {}
  virtual void on(Moment, const Parallel&) {}
  virtual void on(Moment, const ImplicitTask&) {}
  virtual void on(Moment, const Wait&) {}
  virtual void on(Moment, const DependenceWait&) {}
  virtual void on(Moment, const Yield&) {}
  virtual void on(Moment, const Reduction&) {}
  virtual void on(Moment, const Loop&) {}
  virtual void on(Moment, const Work&) {}
  virtual void on(Moment, const MutexWait&) {}

  virtual void on(const MutexChange&) {}
  virtual void on(const Dispatch&) {}
  virtual void on(const Doacross&) {}
  virtual void on(const TaskgroupOpened&) {}
  virtual void on(const TaskCreated&) {}
  virtual void on(const TaskEdge&) {}
  virtual void on(const TaskEntered&) {}
  virtual void on(const TaskLeft&) {}
  virtual void on(const TaskFulfilled&) {}
  virtual void on(const Cancel&) {}
  virtual void on(const Flush&) {}
  virtual void on(const Error&) {}

  /// False for a worker from the end of one implicit task to the begin of the next.
  virtual bool knows_current_task() const { return true; }

  /// Whether each TaskEdge is worth having, though n readers before m then cost n * m.
  virtual bool wants_edges() const { return false; }

 protected:
  ~Listener() = default;
};

/// Set at most once, before any thread is past its first use of the runtime.
inline constinit Listener* listener = nullptr;

/// The listener needs each device construct to begin and end on one of the program's threads, with
/// nothing but its own operations in between. So none is left to a device while its thread goes on,
/// and kernels on the host's processors are as silent as a GPU's. It is set with `listener`.
inline constinit bool are_synchronous = false;

/// The calling thread is in such a silent kernel.
inline constinit thread_local bool is_muted = false;

[[gnu::always_inline]] inline bool are_heard() {
  return kAreCompiledIn && __builtin_expect(static_cast<long>(listener != nullptr), 0) != 0 &&
         !is_muted;
}

// Only the copies below escape, so only the branch with a listener builds the event.

template <class E>
[[gnu::always_inline]] inline void raise(const E& event) {
  if (are_heard()) listener->on(E(event));
}

/// For where the compiler makes separate calls for a begin and its end.
template <class E>
[[gnu::always_inline]] inline void raise(Moment moment, const E& event) {
  if (are_heard()) listener->on(moment, E(event));
}

/// A begin and its end.
template <class E>
class Scope {
 public:
  [[gnu::always_inline]] explicit Scope(const E& event) {
    if (are_heard()) listener->on(Moment::kBegin, *new (&event_) E(event));
  }

  [[gnu::always_inline]] ~Scope() {
    if (are_heard()) listener->on(Moment::kEnd, event_);
  }

  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

 private:
  union {
    E event_;  // NOLINT(readability-identifier-naming): private. Alive only with a listener.
  };
};

namespace detail {
template <class E, class Body>
[[gnu::cold, gnu::noinline]] void during(const E& event, Body body) {
  const Scope scope(event);
  body();
}
}  // namespace detail

/// A Scope around `body` for the hottest paths: it is one branch for both ends.
template <class E, class Body>
[[gnu::always_inline]] inline void during(const E& event, Body body) {
  if (are_heard()) return detail::during(E(event), body);
  body();
}

}  // namespace gantry::events
