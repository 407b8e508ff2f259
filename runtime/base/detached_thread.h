// The threads that backends start on demand, and that nobody joins.
#pragma once

#include <pthread.h>

#include <functional>

#include "base/os.h"

namespace gantry::base {

/// After this long without work such a thread ends, or it would keep alive a process whose own
/// threads all have.
inline constexpr Nanoseconds kIdleLife = kSecond;

/// Calls `Body`, a member of `owner` or a function of it, on a new thread. Returns 0 or an errno.
template <auto Body, class Owner>
int start_detached(Owner& owner) {
  const auto run = [](void* erased) -> void* {
    std::invoke(Body, *static_cast<Owner*>(erased));
    return nullptr;
  };
  pthread_t thread{};
  const int error = start_thread(thread, run, &owner);
  if (error == 0) pthread_detach(thread);
  return error;
}

}  // namespace gantry::base
