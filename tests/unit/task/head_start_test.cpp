// A head start that comes at the worst moment.
#include "task/head_start.h"

#include <gtest/gtest.h>

#include "task/completion.h"
#include "task/dependence_graph.h"
#include "task/scheduler.h"
#include "team/current.h"

namespace gantry::task {
namespace {

int runs = 0;

Task& adopted(abi::TaskRoutine routine) {
  Task& task = create(0, sizeof(abi::TaskBody), 0, routine);
  adopt(task);
  return task;
}

TEST(HeadStart, ATaskThatGetsOneWhileItIsActivatedRunsOnceAndCompletes) {
  team::current();
  runs = 0;
  Task& first = adopted([](int32_t, abi::TaskBody*) { return 0; });
  hold_for_event(first);
  DependenceNode& first_node = make_node(&first, {});
  ASSERT_TRUE(activate(first_node));
  run(first);

  Task& second = adopted([](int32_t, abi::TaskBody*) { return ++runs; });
  second.is_target = true;
  vouch_for_routine(second);
  Predecessors predecessors;
  predecessors.push_back(&first_node);
  DependenceNode& node = make_node(&second, predecessors);

  // The predecessor completes as if activate() had made the first of its two counts.
  --node.head_start()->awaited;
  release_from_device(first);
  ++node.head_start()->awaited;
  ASSERT_EQ(runs, 1);

  EXPECT_FALSE(activate(node));
  EXPECT_EQ(runs, 1);
  EXPECT_FALSE(running.task->has_live_descendants());
  forget(first_node);
  forget(node);
}

}  // namespace
}  // namespace gantry::task
