// When a thread that polls MPI begins to nap.
#include <gtest/gtest.h>

#include <chrono>
#include <thread>

#include "backends/mpi/flow.h"
#include "base/os.h"

namespace gantry::mpi {
namespace {

// Open MPI yields in every look when there are more ranks than cores, so one may last a time slice.
TEST(Pace, NapsAfterAFewLooksIfEachIsSlow) {
  constexpr base::Nanoseconds kNap = 50 * base::kMillisecond;
  Pace pace({.shortest = kNap, .longest = kNap});
  base::Nanoseconds paused = 0;
  for (int look = 0; look < 4; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    const base::Nanoseconds before = base::now();
    pace.pause(Pace::Traffic::kNone);
    paused += base::now() - before;
  }
  EXPECT_GE(paused, kNap);  // A busy machine only makes it longer.
}

}  // namespace
}  // namespace gantry::mpi
