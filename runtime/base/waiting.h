// What each thread is waiting for, which debuggers read. Only slow paths record it.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace gantry::base {

enum class Wait : uint8_t {
  kBarrier,
  kRegionEnd,       ///< For a worker, this lasts until the next region begins.
  kTasksAtBarrier,  ///< A thread arrives only when its tasks are complete.
  kChildren,
  kTaskgroup,
  kDependences,
  kTurn,     ///< In an ordered or doacross loop.
  kLock,     ///< The object is the base::Lock.
  kDevice,   ///< The object is the offload::Flight.
  kRuntime,  ///< For something that programs do not know of.
};

constexpr bool is_at_barrier(Wait wait) { return wait <= Wait::kTasksAtBarrier; }

/// What follows "waits" in a message.
constexpr const char* describe(Wait wait) {
  constexpr std::array kTexts{"at a barrier",
                              "for the rest of its team",
                              "for its tasks at a barrier",
                              "for its tasks",
                              "for the tasks of a taskgroup",
                              "for the tasks that it depends on",
                              "for its turn",
                              "for a lock",
                              "for a device",
                              "in the runtime"};
  return kTexts[static_cast<size_t>(wait)];
}

/// The calling thread waits while this lives.
struct Waiting {
  static inline constinit thread_local const Waiting* innermost = nullptr;

  explicit Waiting(Wait what, const void* object = nullptr)
      : what(what), object(object), outer(std::exchange(innermost, this)) {}
  Waiting(const Waiting&) = delete;
  Waiting& operator=(const Waiting&) = delete;
  ~Waiting() { innermost = outer; }

  Wait what;
  const void* object;
  const Waiting* outer;
};

}  // namespace gantry::base
