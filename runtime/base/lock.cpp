#include "base/lock.h"

#include <sched.h>

#include <algorithm>

#include "base/wait.h"

namespace gantry::base {
namespace {

constexpr int kLooksBeforeSleep = 24;
constexpr int kFirstPause = 2;
constexpr int kLongestPause = 256;

}  // namespace

bool Lock::spin_to_store(uint32_t held) {
  // Every look takes the cache line from the holder, so looks become rarer.
  int pause = kFirstPause;
  for (int look = 0; look < kLooksBeforeSleep; ++look) {
    if (pause == kLongestPause && census::idle_processors() < 0) sched_yield();
    for (int i = 0; i < pause; ++i) relax();
    pause = std::min(2 * pause, kLongestPause);
    if (holder() == 0 && try_store(held)) return true;
  }
  return false;
}

void Lock::lock_contended(uint32_t held) {
  const Waiting waiting(Wait::kLock, this);
  while (!spin_to_store(held)) {
    uint32_t word = word_.load();
    if (word == 0 || !word_.compare_exchange_strong(word, word | kSleepers)) continue;
    census::sleep(word_, word | kSleepers, kNever);
    // Unlocking woke only this thread, which cannot know whether others still sleep.
    held |= kSleepers;
  }
}

}  // namespace gantry::base
