#include "backends/gpu/poll_pace.h"

#include <sched.h>

#include <algorithm>
#include <atomic>

#include "base/settings.h"
#include "base/wait.h"

namespace gantry::gpu {
namespace {

constexpr base::Nanoseconds kEagerTime = 200 * base::kMicrosecond;
constexpr int kWaitPerNap = 64;

}  // namespace

void PollPace::pause() {
  const base::Nanoseconds now = base::now();
  const base::Nanoseconds waited = now - since_;
  if (waited < kEagerTime && base::settings().wait_policy != base::WaitPolicy::kPassive) {
    sched_yield();
    return;
  }
  const std::atomic<uint32_t> never_rung = 0;
  base::census::sleep(never_rung, 0,
                      now + std::clamp(waited / kWaitPerNap, naps_.shortest, naps_.longest));
}

void PollPace::shorten_naps() { since_ = std::max(since_, base::now() - kEagerTime); }

void PollPace::shorten_naps_to(base::Nanoseconds nap) {
  since_ = std::max(since_, base::now() - nap * kWaitPerNap);
}

}  // namespace gantry::gpu
