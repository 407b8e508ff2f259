// Affinity masks and the control group's CPU quota, straight from the kernel.
#include "base/topology.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/diagnostics.h"
#include "base/lazy.h"
#include "base/scanner.h"
#include "base/text.h"

namespace gantry::base {
namespace {

constinit Lazy<CpuSet> first_mask;
constinit Lazy<int> first_count;
constinit Lazy<int> usable_count;

CpuSet affinity_of(pid_t thread) {
  constexpr size_t kMostWords = size_t{1} << 16;
  // The kernel does not tell the size of its masks; it only refuses a buffer that is too small.
  for (size_t size = sizeof(cpu_set_t) / sizeof(uint64_t); size <= kMostWords; size *= 2) {
    std::vector<uint64_t> words(size);
    auto* mask = reinterpret_cast<cpu_set_t*>(words.data());
    if (sched_getaffinity(thread, size * sizeof(uint64_t), mask) == 0) {
      return CpuSet::from_mask(std::move(words));
    }
    if (errno != EINVAL) break;
  }
  fail("cannot learn which CPUs the program may use: sched_getaffinity: %s", std::strerror(errno));
}

/// The start of a file of the kernel's, which one read delivers; empty if it cannot be read.
std::string read_small_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 4096> buffer{};
  const ssize_t size = read(file, buffer.data(), buffer.size());
  close(file);
  return {buffer.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

struct ControlGroup {
  bool is_version_1 = false;
  std::string path;
};

/// The group that limits CPU time, from the "id:controllers:path" lines of /proc/self/cgroup.
std::optional<ControlGroup> find_cpu_group(std::string_view lines) {
  std::optional<ControlGroup> unified;
  while (!lines.empty()) {
    std::string_view line = take_until(lines, '\n');
    const std::string_view id = take_until(line, ':');
    std::string_view controllers = take_until(line, ':');
    if (id == "0") unified = {.is_version_1 = false, .path = std::string(line)};
    while (!controllers.empty()) {
      if (take_until(controllers, ',') == "cpu")
        return {{.is_version_1 = true, .path = std::string(line)}};
    }
  }
  return unified;
}

/// The quota of the one group at `folder`. No limit reads "-1" in version 1 and "max" in version 2.
std::optional<int> quota_in(const std::string& folder, bool is_version_1) {
  std::string text = read_small_file(folder + (is_version_1 ? "/cpu.cfs_quota_us" : "/cpu.max"));
  Scanner scanner(text);
  const std::optional<int64_t> quota = scanner.integer<int64_t>(1, INT64_MAX);
  if (!quota) return std::nullopt;
  if (is_version_1) {
    text = read_small_file(folder + "/cpu.cfs_period_us");
    scanner = Scanner(text);
  }
  const std::optional<int64_t> period = scanner.integer<int64_t>(1, INT64_MAX);
  if (!period) return std::nullopt;
  return static_cast<int>(std::min<int64_t>(((*quota - 1) / *period) + 1, INT_MAX));
}

}  // namespace

const CpuSet& initial_cpus() {
  // The main thread's mask: the first caller may be a thread that the program has pinned.
  return first_mask.get([] { return affinity_of(getpid()); });
}

int processor_count() {
  return first_count.get([] { return initial_cpus().count(); });
}

int default_thread_count() {
  return usable_count.get(
      [] { return std::min(processor_count(), cpu_quota("").value_or(INT_MAX)); });
}

std::optional<int> cpu_quota(const std::string& root) {
  std::optional<ControlGroup> group = find_cpu_group(read_small_file(root + "/proc/self/cgroup"));
  if (!group) return std::nullopt;
  const std::string mount = root + (group->is_version_1 ? "/sys/fs/cgroup/cpu" : "/sys/fs/cgroup");
  std::string path = group->path == "/" ? "" : group->path;
  std::optional<int> tightest;
  // A container may see its own group at the mount point while the path names it from outside. The
  // walk then finds nothing until its last step, which is the right folder.
  for (;;) {
    const std::optional<int> quota = quota_in(mount + path, group->is_version_1);
    if (quota && (!tightest || *quota < *tightest)) tightest = quota;
    const size_t slash = path.rfind('/');
    if (slash == std::string::npos) return tightest;
    path.resize(slash);
  }
}

CpuSet cpus_of_this_thread() { return affinity_of(0); }

bool bind_this_thread(const CpuSet& cpus) {
  if (cpus.empty()) return false;
  const std::span<const uint64_t> mask = cpus.mask();
  return sched_setaffinity(0, mask.size_bytes(), reinterpret_cast<const cpu_set_t*>(mask.data())) ==
         0;
}

void move_off_this_processor(pthread_t thread) {
  const CpuSet all = cpus_of_this_thread();
  const int here = sched_getcpu();
  if (here < 0 || all.count() < 2) return;
  CpuSet others = all;
  others.remove(here);
  for (const std::span<const uint64_t> mask : {others.mask(), all.mask()}) {
    pthread_setaffinity_np(thread, mask.size_bytes(),
                           reinterpret_cast<const cpu_set_t*>(mask.data()));
  }
}

}  // namespace gantry::base
