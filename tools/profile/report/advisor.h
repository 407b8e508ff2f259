// Finding work that a program could do without.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "report/recording.h"

namespace gantry::profile {

/// An operation is blamed for one of these at most, so savings add up.
enum class Waste : uint8_t {
  kSentAgain,           ///< The device was sent these bytes before.
  kResetFromHost,       ///< The same, but a kernel has changed them since.
  kFetchedAgain,        ///< The host fetched these bytes before.
  kSentBackUnchanged,   ///< The host returns what it fetched.
  kFetchedUnchanged,    ///< The device returns what it was sent.
  kRepeatedAllocation,  ///< The same data had device memory before.
  kUnusedAllocation,    ///< No kernel ran during its life.
  kOverwrittenUnused,   ///< A transfer that another replaced before any kernel ran.
  kSentUnused,          ///< A transfer after which no kernel ran while it lasted.
  kShortLaunches,
  kFewTeams,
};

/// A kernel that takes less than this takes less than a GPU needs to launch it.
inline constexpr Nanoseconds kShortKernel = 10 * base::kMicrosecond;

/// What has been seen of a variable's contents.
struct Changes {
  bool changes_on_host = false;    ///< It was sent with other bytes than it last had.
  bool changes_on_device = false;  ///< It was fetched so.
};

/// One kind of waste at one site.
struct Advice {
  Waste waste;
  SiteId site;
  uint64_t count = 0;
  uint64_t bytes = 0;
  Nanoseconds saving = 0;
  bool is_mapping = false;  ///< The construct mapped the data, and did not find it on the device.
  uint32_t teams = 0;       ///< For kFewTeams, the most that it had, and what the device can run.
  int processors = 0;
  uint64_t occasions = 0;  ///< How often the site did such an operation, wasted or not.
  Changes history = {};
};

struct Findings {
  std::vector<Advice> advice;  ///< The largest saving first.
  bool has_forgotten = false;  ///< The history was too long to keep, so repeats may be missing.
};

/// Looks through the entries of a replay.
class Advisor {
 public:
  explicit Advisor(const Recording& recording);
  ~Advisor();

  void add(const Entry& entry);
  Findings finish() &&;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gantry::profile
