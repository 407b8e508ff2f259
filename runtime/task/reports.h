// What a tool is told of an explicit task's life. Call these only if events::are_heard().
#pragma once

#include <span>

#include "abi/tasks.h"
#include "events/events.h"
#include "task/dependence_graph.h"
#include "task/task.h"

namespace gantry::task {

[[gnu::cold]] void report_creation(Task& task, std::span<const abi::Dependence> dependences,
                                   events::Caller caller);
[[gnu::cold]] void report_edges(const Predecessors& predecessors, events::TaskRecord& sink);

/// Around the task's code.
[[gnu::cold]] void report_entry(Task& task, void* frame, events::Invoker invoker);
[[gnu::cold]] void report_exit(Task& task);

/// Before omp_fulfill_event drops its hold, and after anyone has dropped the last.
[[gnu::cold]] void report_fulfilment(Task& task);
[[gnu::cold]] void report_release(Task& task);

}  // namespace gantry::task
