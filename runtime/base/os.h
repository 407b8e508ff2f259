// The operating system's clocks, futexes, threads and pages.
#pragma once

#include <pthread.h>

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gantry::base {

inline constexpr size_t kCacheLine = 64;

/// A point in time or a duration, in nanoseconds.
using Nanoseconds = int64_t;
inline constexpr Nanoseconds kMicrosecond = 1000;
inline constexpr Nanoseconds kMillisecond = 1000 * kMicrosecond;
inline constexpr Nanoseconds kSecond = 1000 * kMillisecond;
inline constexpr Nanoseconds kNever = INT64_MAX;

/// Reads the monotonic clock.
Nanoseconds now();

/// The resolution of now().
Nanoseconds clock_tick();

/// Tells the processor that this thread is spinning.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

/// Leaves the field's cache line with its readers, unless there is news for them.
template <class T>
void write_if_changed(T& field, const T& value) {
  if (field != value) field = value;
}

/// Sleeps while `word` holds `expected`, at most until `deadline`. It may return early.
void futex_wait(const std::atomic<uint32_t>& word, uint32_t expected, Nanoseconds deadline);

/// Wakes up to `count` sleepers. It never reads `word`, whose lifetime may be over.
void futex_wake(const std::atomic<uint32_t>& word, int count);

/// The stack of the threads yet to be started: OMP_STACKSIZE, until the program sets another.
size_t stack_size();
void set_stack_size(size_t bytes);

/// Starts a joinable thread with that stack. Returns 0 or an errno.
int start_thread(pthread_t& thread, void* (*body)(void*), void* argument);

inline constexpr size_t kHugePage = size_t{2} << 20;

/// Memory for `free`, or null. A block of two huge pages or more asks for such pages, which Linux
/// may or may not grant: they save most of its page faults and TLB misses.
void* allocate_aligned(size_t bytes, size_t alignment);

}  // namespace gantry::base
