// The processors that this process may use. Nothing here loads hwloc; base/machine.h does.
#pragma once

#include <pthread.h>

#include "base/cpu_set.h"

namespace gantry::base {

/// The affinity mask of the process when first asked.
const CpuSet& initial_cpus();

/// The size of initial_cpus().
int processor_count();

/// processor_count(), or the CPU quota of the process's control group if that is less.
int default_thread_count();

/// The calling thread's affinity mask now.
CpuSet cpus_of_this_thread();

/// Confines the calling thread to `cpus`. False if the system refuses.
bool bind_this_thread(const CpuSet& cpus);

/// Moves a thread that the calling one has just started to another processor, without binding it.
/// Linux may queue it behind its creator, and takes many milliseconds to part two that spin.
void move_off_this_processor(pthread_t thread);

}  // namespace gantry::base
