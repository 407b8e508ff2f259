// The tasks that are incomplete after their construct: those with an event, and those behind them.
// Any other runs at once. Each thread keeps a list of its own, and runs the tasks on it.
#pragma once

#include "abi/tasks.h"
#include "state.h"

/// For a barrier or the end of a region. The link drops the calls if no task has a detach clause.
extern "C" void __gantry_finish_tasks();

namespace gantry::device::events {

/// A detached or blocked task. Its address is the omp_event_handle_t.
struct Entry;

struct Dependences {
  const abi::Dependence* first = nullptr;
  uint32_t count = 0;
};

/// Each thread calls it when a kernel starts.
void reset();

/// For a new task with a detach clause.
Entry* make_event();

/// Whether a new child of the current task must wait for an incomplete one.
bool is_blocked(Dependences dependences);

/// Lists a new child of the current task. `event` may be null. So may `run`, if its code runs now;
/// otherwise run(task) is called in a later wait.
void add(Entry* event, Dependences dependences, void (*run)(void*), void* task);

/// Waits for the current task's incomplete descendants, or for those that `dependences` name.
void wait();
void wait_for(Dependences dependences);

}  // namespace gantry::device::events
