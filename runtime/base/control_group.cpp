#include "base/control_group.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <string_view>

#include "base/scanner.h"
#include "base/text.h"

namespace gantry::base {
namespace {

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

/// The group that `controller` limits, from the "id:controllers:path" lines of /proc/self/cgroup.
std::optional<ControlGroup> find_group(std::string_view lines, std::string_view controller) {
  std::optional<ControlGroup> unified;
  while (!lines.empty()) {
    std::string_view line = take_until(lines, '\n');
    const std::string_view id = take_until(line, ':');
    std::string_view controllers = take_until(line, ':');
    if (id == "0") unified = {.is_version_1 = false, .path = std::string(line)};
    while (!controllers.empty()) {
      if (take_until(controllers, ',') == controller)
        return {{.is_version_1 = true, .path = std::string(line)}};
    }
  }
  return unified;
}

/// The limit of the one group at `folder`.
using Reader = std::optional<int64_t> (*)(const std::string& folder, bool is_version_1);

/// No limit reads "-1" in version 1 and "max" in version 2.
std::optional<int64_t> quota_in(const std::string& folder, bool is_version_1) {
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
  return ((*quota - 1) / *period) + 1;
}

std::optional<int64_t> bytes_in(const std::string& folder, bool is_version_1) {
  const std::string text =
      read_small_file(folder + (is_version_1 ? "/memory.limit_in_bytes" : "/memory.max"));
  return Scanner(text).integer<int64_t>(1, INT64_MAX);
}

std::optional<int64_t> tightest(const std::string& root, const char* controller, Reader read) {
  const std::optional<ControlGroup> group =
      find_group(read_small_file(root + "/proc/self/cgroup"), controller);
  if (!group) return std::nullopt;
  std::string mount = root + "/sys/fs/cgroup";
  if (group->is_version_1) (mount += '/') += controller;
  std::string path = group->path == "/" ? "" : group->path;
  std::optional<int64_t> least;
  // A container may see its own group at the mount point while the path names it from outside. The
  // walk then finds nothing until its last step, which is the right folder.
  for (;;) {
    const std::optional<int64_t> limit = read(mount + path, group->is_version_1);
    if (limit && (!least || *limit < *least)) least = limit;
    const size_t slash = path.rfind('/');
    if (slash == std::string::npos) return least;
    path.resize(slash);
  }
}

}  // namespace

std::optional<int> cpu_quota(const std::string& root) {
  const std::optional<int64_t> quota = tightest(root, "cpu", quota_in);
  if (!quota) return std::nullopt;
  return static_cast<int>(std::min<int64_t>(*quota, INT_MAX));
}

std::optional<int64_t> memory_limit(const std::string& root) {
  return tightest(root, "memory", bytes_in);
}

}  // namespace gantry::base
