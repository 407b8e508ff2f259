// Affinity masks, straight from the kernel.
#include "base/topology.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>
#include <utility>

#include "base/control_group.h"
#include "base/diagnostics.h"
#include "base/lazy.h"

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
