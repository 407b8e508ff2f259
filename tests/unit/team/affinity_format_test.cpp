// The fields, widths and literal text of affinity formats.
#include "team/affinity_format.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "base/thread_id.h"
#include "base/topology.h"

namespace gantry::team {
namespace {

std::string expand(std::string_view format) {
  return expand_affinity_format(format, {.team_number = 1,
                                         .team_count = 2,
                                         .level = 3,
                                         .thread_number = 45,
                                         .thread_count = 67,
                                         .ancestor_thread_number = -1});
}

TEST(AffinityFormat, FieldsOfTheRuntime) {
  EXPECT_EQ(expand("%t %T %L %n %N %a"), "1 2 3 45 67 -1");
  EXPECT_EQ(expand("%{team_num} %{num_teams} %{nesting_level} %{thread_num} %{num_threads} "
                   "%{ancestor_tnum}"),
            "1 2 3 45 67 -1");
}

TEST(AffinityFormat, FieldsOfTheSystem) {
  std::array<char, 256> host{};
  ASSERT_EQ(gethostname(host.data(), host.size()), 0);
  const std::string expected = std::string(host.data()) + " " + std::to_string(getpid()) + " " +
                               std::to_string(base::thread_id()) + " " +
                               base::cpus_of_this_thread().to_string();
  EXPECT_EQ(expand("%H %P %i %A"), expected);
  EXPECT_EQ(expand("%{host} %{process_id} %{native_thread_id} %{thread_affinity}"), expected);
}

TEST(AffinityFormat, Widths) {
  EXPECT_EQ(expand("[%4n][%.4n][%0.4n][%1n][%0.4a][%.10{thread_num}]"),
            "[45  ][  45][0045][45][-001][        45]");
  EXPECT_EQ(expand("%0.300H").front(), ' ');
  EXPECT_EQ(expand("%99999999999999999999999n").size(), 65536U);
}

TEST(AffinityFormat, OtherTextIsLiteral) {
  EXPECT_EQ(expand("100%% %%n %%%n"), "100% %n %45");
  for (const char* text : {"", "%", "%0.", "%4z", "%{thread}", "%{thread_num"})
    EXPECT_EQ(expand(text), text);
}

TEST(AffinityFormat, TheLastOneSetIsCurrent) {
  const std::string original = affinity_format();
  for (const std::string& format : {std::string("a"), std::string(), std::string("a"), original}) {
    set_affinity_format(format);
    EXPECT_EQ(affinity_format(), format);
  }
}

}  // namespace
}  // namespace gantry::team
