// Waiting for another program.
#include "base/subprocess.h"

#include <gtest/gtest.h>

#include <array>

namespace gantry::base {
namespace {

TEST(Subprocess, TellsOfALongWaitOnceAndKeepsTheStatus) {
  static int told = 0;
  const auto run = [](const char* script) {
    return run_program(std::array<std::string, 3>{"sh", "-c", script}, {}, [] { ++told; }).status;
  };
  EXPECT_EQ(run("exit 3"), 3);
  EXPECT_EQ(told, 0);
  EXPECT_EQ(run("sleep 4; exit 5"), 5);
  EXPECT_EQ(told, 1);
}

}  // namespace
}  // namespace gantry::base
