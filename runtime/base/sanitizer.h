// Helping the sanitizer that a program was built with. It cannot see inside this library.
#pragma once

extern "C" {
[[gnu::weak]] void __asan_init();
[[gnu::weak]] void __tsan_acquire(void* token);
[[gnu::weak]] void __tsan_release(void* token);
}

namespace gantry::base::sanitizer {

/// False where the library itself is instrumented, since hints would then hide its own races.
inline bool looks_for_races() {
#if __has_feature(thread_sanitizer)
  return false;
#else
  return &__tsan_acquire != nullptr;
#endif
}

/// If so, memory that the program touches must come from malloc, block by block. A sanitizer takes
/// a recycled block for the same object, and a neighbour in a slab for a part of it.
inline bool watches_memory() { return &__asan_init != nullptr || looks_for_races(); }

/// What a thread did before release() happens before what another does after acquire().
inline void release(const void* token) {
  if (looks_for_races()) __tsan_release(const_cast<void*>(token));
}

inline void acquire(const void* token) {
  if (looks_for_races()) __tsan_acquire(const_cast<void*>(token));
}

}  // namespace gantry::base::sanitizer
