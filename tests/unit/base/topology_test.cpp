// CPU sets, control group quotas, and places on synthetic machines.
#include "base/topology.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "base/control_group.h"
#include "base/environment/places.h"
#include "base/machine.h"

namespace gantry::base {
namespace {

std::set<int> any_cpus() { return *rc::gen::container<std::set<int>>(rc::gen::inRange(0, 3000)); }

CpuSet set_of(const std::set<int>& cpus) {
  CpuSet set;
  for (const int cpu : cpus) set.add(cpu);
  return set;
}

RC_GTEST_PROP(CpuSet, BehavesAsASetOfIntegers, ()) {
  const std::set<int> all = any_cpus();
  const std::set<int> others = any_cpus();
  CpuSet set = set_of(all);
  RC_ASSERT(set.cpus() == std::vector<int>(all.begin(), all.end()));
  RC_ASSERT(set.count() == std::ssize(all));
  for (const int cpu : all) {
    if (!others.contains(cpu)) set.remove(cpu);
  }
  RC_ASSERT(set == (set_of(all) & set_of(others)));
}

TEST(CpuSet, PrintsRanges) { EXPECT_EQ((CpuSet{0, 1, 2, 5, 63, 64}).to_string(), "0-2,5,63-64"); }

TEST(Topology, BindsOneThreadAndRemembersTheProcessMask) {
  const CpuSet& all = initial_cpus();
  std::thread([&] {
    const CpuSet last = {all.cpus().back()};
    EXPECT_TRUE(bind_this_thread(last));
    EXPECT_FALSE(bind_this_thread({}));
    EXPECT_FALSE(bind_this_thread({30000}));
    EXPECT_EQ(cpus_of_this_thread(), last);
    EXPECT_EQ(processor_count(), all.count());
  }).join();
  EXPECT_EQ(cpus_of_this_thread(), all);
}

using Files = std::initializer_list<std::pair<std::string, const char*>>;

/// What `read` finds in a file system that holds only `groups` as /proc/self/cgroup, and `files`.
auto limit_from(auto read, const char* groups, Files files) {
  const std::string root = testing::TempDir() + "gantry-cgroup-" + std::to_string(getpid());
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories(std::filesystem::path(root + name).parent_path());
    std::ofstream(root + name) << text << '\n';
  };
  write("/proc/self/cgroup", groups);
  for (const auto& [name, text] : files) write("/sys/fs/cgroup/" + name, text);
  const auto result = read(root);
  std::filesystem::remove_all(root);
  return result;
}

std::optional<int> quota(const char* groups, Files files) {
  return limit_from(cpu_quota, groups, files);
}

TEST(MemoryLimit, IsTheTightestInEitherVersion) {
  EXPECT_EQ(limit_from(memory_limit, "0::/a/b",
                       {{"a/memory.max", "8589934592"}, {"a/b/memory.max", "max"}}),
            int64_t{8} << 30);
  EXPECT_EQ(limit_from(memory_limit, "2:cpu:/x\n1:memory:/job",
                       {{"memory/memory.limit_in_bytes", "9223372036854771712"},
                        {"memory/job/memory.limit_in_bytes", "4096"}}),
            4096);
  EXPECT_EQ(limit_from(memory_limit, "0::/", {{"memory.max", "max"}}), std::nullopt);
}

TEST(CpuQuota, Version2) {
  EXPECT_EQ(quota("0::/", {{"cpu.max", "150000 100000"}}), 2);
  EXPECT_EQ(quota("0::/", {{"cpu.max", "200000 100000"}}), 2);
  EXPECT_EQ(quota("0::/", {{"cpu.max", "1000 100000"}}), 1);
  EXPECT_EQ(quota("0::/a/b:c/d", {{"a/cpu.max", "800 100"},
                                  {"a/b:c/cpu.max", "300 100"},
                                  {"a/b:c/d/cpu.max", "max 100"}}),
            3);
}

TEST(CpuQuota, Version1) {
  EXPECT_EQ(quota("3:cpuset:/x\n2:cpuacct,cpu:/job\n0::/",
                  {{"cpu/job/cpu.cfs_quota_us", "250"}, {"cpu/job/cpu.cfs_period_us", "100"}}),
            3);
  EXPECT_EQ(quota("1:cpu:/docker/seen-from-outside",
                  {{"cpu/cpu.cfs_quota_us", "400"}, {"cpu/cpu.cfs_period_us", "100"}}),
            4);
}

TEST(CpuQuota, NoneWhereThereIsNoLimit) {
  EXPECT_EQ(quota("0::/", {{"cpu.max", "max 100000"}}), std::nullopt);
  EXPECT_EQ(quota("0::/", {{"cpu.max", "100 0"}}), std::nullopt);
  EXPECT_EQ(quota("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100"}}),
            std::nullopt);
  EXPECT_EQ(quota("nonsense", {}), std::nullopt);
}

std::optional<Machine> synthetic(const char* description) {
  setenv("HWLOC_SYNTHETIC", description, 1);
  std::optional<Machine> machine = discover_machine();
  unsetenv("HWLOC_SYNTHETIC");
  return machine;
}

/// Two sockets with two kinds of memory each. The threads of core n are CPUs n and n + 8.
const std::optional<Machine>& server() {
  static const std::optional<Machine> machine = synthetic(
      "pack:2 [numa(memory=8192)] [numa(memory=4096)] l3:2 core:2 "
      "pu:2(indexes=0,8,1,9,2,10,3,11,4,12,5,13,6,14,7,15)");
  return machine;
}

const std::optional<Machine>& unknown_machine() {
  static const std::optional<Machine> machine;
  return machine;
}

std::string places(std::string_view text, const CpuSet& allowed = CpuSet::from_mask({0xffff})) {
  const std::optional<PlaceList> list = parse_places(text, {.cpus = allowed, .machine = server});
  return list ? describe_places(list->places) : "invalid";
}

TEST(Places, AbstractNames) {
  EXPECT_EQ(places("threads(3)"), "{0},{8},{1}");
  EXPECT_EQ(places("cores(2)"), "{0,8},{1,9}");
  EXPECT_EQ(places("cores(2:4)"), "{0,8},{4,12}");
  EXPECT_EQ(places("ll_caches(1)"), "{0,1,8,9}");
  EXPECT_EQ(places("sockets(9)"), "{0,1,2,3,8,9,10,11},{4,5,6,7,12,13,14,15}");
  EXPECT_EQ(places("numa_domains"), places("sockets"));
  EXPECT_EQ(places("cores(2)", {3, 5, 13, 15}), "{3},{5,13}");
}

TEST(Places, ExplicitLists) {
  EXPECT_EQ(places("0,1"), "{0},{1}");
  EXPECT_EQ(places("{0:2}:3:4"), "{0,1},{4,5},{8,9}");
  EXPECT_EQ(places("{1}:2:-1"), "{1},{0}");
  EXPECT_EQ(places("{6:3:-2}"), "{2,4,6}");
  EXPECT_EQ(places("{0}:2:0"), "{0},{0}");
  EXPECT_EQ(places("{0:4,!1,!2}"), "{0,3}");
  EXPECT_EQ(places("{0}:3,!{1}"), "{0},{2}");
  for (const char* bad : {"{}", "{0}:0", "{0}:2:-1", "{0,!0}", "!{0}", "{0}{1}", "{0}:32768:32767",
                          "{0}:32768:0,1", "cores(1", "cores,threads"}) {
    EXPECT_EQ(places(bad), "invalid") << bad;
  }
}

TEST(Places, OneForEachCpuWithoutHwloc) {
  const PlaceList list =
      parse_places("sockets", {.cpus = {2, 7}, .machine = unknown_machine}).value_or(PlaceList());
  EXPECT_TRUE(list.lacks_topology);
  EXPECT_EQ(describe_places(list.places), "{2},{7}");
}

RC_GTEST_PROP(Places, ParseAsTheyAreDisplayed, ()) {
  const std::vector<CpuSet> list = {set_of(any_cpus()), set_of(any_cpus())};
  RC_PRE(!list[0].empty() && !list[1].empty());
  const std::string text = describe_places(list);
  RC_ASSERT(places(text, CpuSet::from_mask(std::vector<uint64_t>(64, UINT64_MAX))) == text);
}

TEST(Machine, ReportsMemoryNodes) {
  const Machine machine = server().value_or(Machine());
  ASSERT_EQ(machine.memory.size(), 4U);
  EXPECT_EQ(machine.memory[3].number, 3);
  EXPECT_EQ(machine.memory[3].capacity, 4096U);
  EXPECT_EQ(machine.memory[3].cpus, machine.sockets[1]);
}

TEST(Machine, FillsInMissingLevelsAndLeavesTheEnvironmentAlone) {
  const bool had_plugin_path = getenv("HWLOC_PLUGINS_PATH") != nullptr;
  const Machine machine = synthetic("pu:2").value_or(Machine());
  EXPECT_EQ(describe_places(machine.cores), "{0},{1}");
  EXPECT_EQ(describe_places(machine.last_level_caches), "{0,1}");
  EXPECT_EQ(describe_places(machine.sockets), "{0,1}");
  EXPECT_EQ(getenv("HWLOC_PLUGINS_PATH") != nullptr, had_plugin_path);
}

}  // namespace
}  // namespace gantry::base
