// Which launches are counted, and where their samples go.
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <tuple>

#include "base/diagnostics.h"
#include "base/file.h"
#include "base/os.h"
#include "simulator/costs/sample_json.h"
#include "simulator/costs/survey.h"

namespace gantry::costs {
namespace {

/// Launches of one shape may differ in their data, so the 1st, 2nd, 4th and so on are counted. But
/// once a kernel has a sample, counted launches take no longer than the others have.
class Schedule {
 public:
  /// A child starts anew, since it has a file of its own.
  static Schedule& get() {
    static Schedule* schedule = [] {
      pthread_atfork(nullptr, nullptr, [] { schedule = new Schedule; });
      return new Schedule;
    }();
    return *schedule;
  }

  bool is_due(const Context& context, const sim::Launch& launch) {
    constexpr base::Nanoseconds kAllowance = 50 * base::kMillisecond;
    constexpr size_t kMostShapes = 1024;
    const std::scoped_lock guard(lock_);
    Shapes& shapes = launches_[launch.kernel];
    if (!shapes.empty() && counted_time_ > plain_time_ + kAllowance) return false;
    const Shape shape{launch.grid, launch.block, context.trip_count};
    if (shapes.size() == kMostShapes && !shapes.contains(shape)) return false;
    return std::has_single_bit(++shapes[shape]);
  }

  void add_time(bool was_counted, base::Nanoseconds time) {
    const std::scoped_lock guard(lock_);
    (was_counted ? counted_time_ : plain_time_) += time;
  }

 private:
  using Shape = std::tuple<std::array<uint32_t, 3>, std::array<uint32_t, 3>, uint64_t>;
  using Shapes = std::map<Shape, uint64_t>;

  std::mutex lock_;
  std::map<const sim::Kernel*, Shapes> launches_;
  base::Nanoseconds counted_time_ = 0;
  base::Nanoseconds plain_time_ = 0;
};

void find_registers(std::string_view resources, Sample& sample) {
  const std::string lines = std::string("\n").append(resources);
  const std::string start = "\n" + sample.kernel + " ";
  const size_t found = lines.find(start);
  if (found == std::string::npos) return;
  char* rest = nullptr;
  sample.registers = std::strtoul(&lines[found + start.size()], &rest, 10);
  sample.spilled_bytes = std::strtoul(rest, nullptr, 10);
}

void save(const Sample& sample, const char* folder) {
  const std::string path = base::format("%s/%d%s", folder, getpid(), kFileSuffix);
  const std::string line =
      nlohmann::json(sample).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
  const base::File file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file.is_open() || write(file.descriptor(), line.data(), line.size()) != std::ssize(line))
    base::warn("cannot write the counts of %s to '%s'", sample.kernel.c_str(), path.c_str());
}

void run_and_count(const Context& context, sim::Launch launch, sim::Outcome& outcome) {
  Sample sample{.time = base::now(),
                .kernel = launch.kernel->name,
                .is_amd = launch.image->vendor == sim::Vendor::kAmd,
                .teams = launch.grid[0] * launch.grid[1] * launch.grid[2],
                .threads = launch.block[0] * launch.block[1] * launch.block[2],
                .processors = context.processors,
                .most_teams = context.most_teams,
                .shared_bytes = launch.kernel->shared_bytes + launch.dynamic_shared_bytes};
  Survey survey(*context.table, launch, *launch.image->find_kernel(sample.kernel + kTwinSuffix));
  launch.observer = &survey;
  sim::gantry_sim_run(launch, outcome);
  if (outcome.failure != sim::Failure::kNone) return;
  survey.finish(sample);
  find_registers(context.resources, sample);
  save(sample, context.folder);
}

}  // namespace

void gantry_sim_run_counted(const Context& context, const sim::Launch& launch,
                            sim::Outcome& outcome) {
  const int programs_errno = errno;
  const base::Nanoseconds start = base::now();
  const bool is_due = Schedule::get().is_due(context, launch);
  is_due ? run_and_count(context, launch, outcome) : sim::gantry_sim_run(launch, outcome);
  Schedule::get().add_time(is_due, base::now() - start);
  errno = programs_errno;
}

}  // namespace gantry::costs
