#include "task/throttle.h"

#include <algorithm>

#include "task/scheduler.h"

// A producer may be held back only while its children progress without it. Whether they do cannot
// be known in general: the first may be slow, or may wait for an event, a lock or a flag that the
// producer gets to later. So the producer waits as long as children keep completing. When none
// does for a while, it makes another batch, larger each time and after a longer wait. A stall thus
// costs memory in proportion to its length, and a producer that is needed always gets through.

namespace gantry::task {
namespace {

constexpr uint32_t kLeastWindow = 2048;
constexpr uint32_t kWindowPerThread = 512;

// The wait before a batch, per task in it. With an event outstanding a stall is likely to be ours.
constexpr base::Nanoseconds kPatience = 10 * base::kMicrosecond;
constexpr base::Nanoseconds kPatienceWithEvents = kPatience / 5;

}  // namespace

void hold_back(Task& producer) {
  const Arena& arena = *running.seat->arena;
  const uint32_t window = std::max(kLeastWindow, kWindowPerThread * arena.size());
  const uint32_t low_mark = window / 2;
  for (uint32_t waiting = producer.incomplete_children(); waiting > low_mark;) {
    const uint32_t batch = std::max(low_mark, waiting / 2);
    const base::Nanoseconds patience =
        arena.unfulfilled_events.load() > 0 ? kPatienceWithEvents : kPatience;
    help_until(
        base::Wait::kChildren, [&] { return producer.incomplete_children() <= low_mark; },
        base::now() + batch * patience);
    const uint32_t still_waiting = producer.incomplete_children();
    if (still_waiting == waiting) {
      producer.allowance = batch;
      return;
    }
    waiting = still_waiting;
  }
  producer.allowance = low_mark;
}

}  // namespace gantry::task
